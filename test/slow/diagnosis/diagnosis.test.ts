// A dead chassis is explained in test/slow/faults/liveness.test.ts, and a wrong VPN key in test/slow/tunnel/tunnel.test.ts.
import { join } from 'node:path';
import { eventually, ROOT, run, startCloud } from '@deuteron/testing';
import { buildShop } from './shop.ts';

// These chassis exchange no BFD packets, so one claims a gateway only as the sole member of its group.
const cloud = await startCloud({
  services: ['api-gateway', 'ovn-translator', 'port-status', 'agent-liveness', 'maintenance'],
  chassis: ['compute1'],
  config: { DEFAULT: { agent_down_time: 3600 } },
});
const shop = await buildShop(cloud);
const { owner, front } = shop;

const inSouthbound = () => cloud.nbctl('--wait=hv', 'sync');
const story = ({ links }) => links.map(({ detail }) => detail).join('\n');

async function ask(...args: string[]) {
  await inSouthbound();
  return cloud.ask(...args);
}

async function inWords(...args: string[]) {
  await inSouthbound();
  return cloud.deuteron(...args, '--timeout', '60');
}

describe('explain', () => {
  it('follows a port that works from the database to Nova', async () => {
    await cloud.settled();

    const { code, fault, links } = await ask('explain', 'port', 'web-1');

    expect({ code, fault }).toEqual({ code: 0, fault: null });
    expect(links.map(({ link }) => link).join(' ')).toBe(
      'database outbox northbound southbound chassis binding interface status nova',
    );
    expect(links.at(-1).detail).toContain('network-vif-plugged');
  });

  it('names a host without a chassis, and the one that was probably meant', async () => {
    const port = await owner.portOn(front.network, { name: 'lost\n\x1b[2J' });
    await cloud.bind(port, 'compute1.example.org');

    const { code, stdout } = await inWords('explain', 'port', port.id.slice(0, 8));

    expect(code).toBe(1);
    expect(stdout).toMatch(
      /✗ chassis +host compute1.example.org has no OVN chassis, but there is one named compute1\n/,
    );
    expect(stdout).toContain('Broken at chassis (no_chassis)');
    expect(stdout).toContain(`openstack port set --host compute1.example.org ${port.id}`);
    expect(stdout).toMatch(/^Port lost\ufffd\ufffd\[2J /);
    await cloud.novaUser().ports.delete(port);
  });

  it('names a physical network that the host does not map', async () => {
    const provider = { 'provider:network_type': 'flat', 'provider:physical_network': 'storage' };
    const port = await cloud.admin().portOn(await cloud.admin().networks.create(provider));
    await cloud.bind(port);

    const { code, fault } = await ask('explain', 'port', port.id);

    expect(code).toBe(1);
    expect(fault).toMatchObject({
      cause: 'unmapped_physical_network',
      detail: 'compute1 does not map the physical network storage, only public',
      remedy: expect.stringContaining('public:br-public,storage:BRIDGE'),
    });
  });

  it('names a port that was never plugged, and then a Nova that cannot be told of it', async () => {
    const port = await cloud.bind(await owner.portOn(front.network));

    expect(await ask('explain', 'port', port.device_id)).toMatchObject({
      code: 1,
      id: port.id,
      fault: { link: 'interface', cause: 'not_plugged' },
    });

    await cloud.nova.whileStopped(async () => {
      await cloud.plug(port);
      await cloud.untilStatus(port, 'ACTIVE');
      await eventually(async () => {
        const { code, fault } = await ask('explain', 'port', port.id);
        expect({ code, ...fault }).toMatchObject({ code: 1, link: 'nova', cause: 'nova_unreachable' });
        expect(fault.detail).toMatch(/^network-vif-plugged has waited .*ECONNREFUSED/);
      });
    });
    await cloud.settled();
  });

  it("names Nova's error for a server whose events are set aside, while another project boots", async () => {
    const [server, bob] = [crypto.randomUUID(), cloud.member('bob')];
    cloud.nova.failures.set(server, { status: 504, body: { message: 'cell2 is down' } });
    const port = await cloud.bind(await owner.portOn(front.network), 'compute1', server);
    await cloud.plug(port);
    await cloud.untilStatus(port, 'ACTIVE');

    const healthy = await cloud.boot(await bob.portOn((await bob.networkWithSubnet()).network));
    await eventually(() => expect(cloud.nova.eventNamesFor(healthy)).toContain('network-vif-plugged'));
    await eventually(async () => {
      const { fault } = await ask('explain', 'port', port.id);
      expect(fault).toMatchObject({ link: 'nova', cause: 'set_aside' });
      expect(fault.detail).toMatch(/with 1 more: network-changed for port .*504.*cell2 is down/);
    });

    cloud.nova.failures.clear();
    expect((await cloud.deuteron('set-aside', 'retry')).code).toBe(0);
    await cloud.settled();
    expect(cloud.nova.eventNamesFor(port)).toEqual(['network-changed', 'network-vif-plugged']);
  });

  it('names why no chassis can host a gateway, also for a floating IP behind it', async () => {
    const bob = cloud.member('bob');
    const { network } = await cloud.externalNetwork({}, { 'provider:physical_network': 'foo' });
    const router = await bob.routers.create({ name: 'edge', external_gateway_info: { network_id: network.id } });
    const inside = await bob.networkWithSubnet();
    await bob.routers.act(router, 'add_router_interface', { subnet_id: inside.subnet.id });
    const { id: port_id } = await bob.portOn(inside.network);
    const { floating_ip_address } = await bob.floatingIps.create({ floating_network_id: network.id, port_id });

    const [byName, inProject, floating] = await Promise.all([
      ask('explain', 'router', 'edge'),
      ask('explain', 'router', 'edge', '--project', bob.projectId),
      ask('explain', 'floatingip', floating_ip_address),
    ]);

    expect(byName).toMatchObject({
      code: 2,
      matches: expect.arrayContaining([expect.objectContaining({ id: router.id })]),
    });
    expect(inProject).toMatchObject({ code: 1, fault: { link: 'gateway', cause: 'no_gateway_chassis' } });
    expect(inProject.fault.detail).toContain('no gateway chassis maps the physical network foo');
    expect(floating).toMatchObject({ code: 1, fault: { link: 'router', cause: 'no_gateway_chassis' } });
  });

  it('suggests what a mistake may have meant', async () => {
    const [name, kind] = await Promise.all([
      inWords('explain', 'port', 'bd-1'),
      cloud.deuteron('explain', 'ruoter', 'x'),
    ]);

    expect(name).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('Did you mean db-1?') });
    expect(kind).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean router?') });
  });
});

describe('trace', () => {
  it('names a missing rule, and the rule that its remedy makes', async () => {
    const refused = await ask('trace', 'web-1', 'db-1', '--tcp', '22');

    expect(refused).toMatchObject({ code: 1, passes: false, fault: { link: 'ingress', cause: 'missing_rule' } });
    expect(refused.fault.detail).toBe('group db of db-1 has no ingress rule for tcp port 22 from 10.0.1.11');

    const [, direction, protocol, port, remote_ip_prefix, security_group_id] =
      /create --(\w+) --protocol (\w+) --dst-port (\d+) --remote-ip (\S+) (\S+)$/.exec(refused.fault.remedy);
    const ports = { port_range_min: port, port_range_max: port };
    const rule = await owner.securityGroupRules.create({
      direction,
      protocol,
      remote_ip_prefix,
      security_group_id,
      ...ports,
    });
    const allowed = await ask('trace', 'web-1', 'db-1', '--tcp', '22');

    expect(allowed).toMatchObject({ code: 0, passes: true });
    expect(story(allowed)).toContain(
      `router edge sends it to network back\ngroup db allows tcp port 22 from 10.0.1.11/32, by rule ${rule.id}`,
    );
  });

  it('follows floating IPs and forwardings in from outside', async () => {
    const [floating, forwarded] = await Promise.all([
      ask('trace', '192.0.2.9', 'web-1', '--tcp', '443'),
      ask('trace', '192.0.2.9', '203.0.113.20', '--tcp', '8443'),
    ]);

    expect([floating.code, forwarded.code]).toEqual([0, 0]);
    expect(story(floating)).toContain('router edge translates the destination 203.0.113.10 to 10.0.1.11');
    expect(story(forwarded)).toContain('router edge forwards tcp port 8443 of 203.0.113.20 to 10.0.1.12:443');
    expect(story(forwarded)).toContain(`by rule ${shop.rules.https.id}`);
  });

  it('follows SNAT out of the cloud, and from one router into another', async () => {
    const carol = cloud.member('carol');
    const router = await carol.routers.create({
      name: 'exit',
      external_gateway_info: { network_id: shop.outside.network.id },
    });
    const { network, subnet } = await carol.networkWithSubnet({ cidr: '10.0.1.0/24' });
    await carol.routers.act(router, 'add_router_interface', { subnet_id: subnet.id });
    const client = await cloud.boot(await carol.portOn(network, { port_security_enabled: false }));
    const [{ ip_address }] = router.external_gateway_info.external_fixed_ips;

    const [out, across] = await Promise.all([
      ask('trace', client.id, '192.0.2.53', '--udp', '53'),
      ask('trace', client.id, '203.0.113.10', '--tcp', '443'),
    ]);

    expect([out.fault, across.fault]).toEqual([null, null]);
    expect(out.links.at(-1).detail).toBe(
      `it leaves the cloud as ${ip_address}, for 203.0.113.1 on the physical network public`,
    );
    expect(across.links.at(-1).detail).toBe(`web-1 gets it from ${ip_address}`);
  });

  it('gives no verdict where it would be wrong: on a multicast, or by the groups of a virtual address', async () => {
    await owner.portOn(front.network, { name: 'vip', fixed_ips: [{ ip_address: '10.0.1.50' }] });
    await owner.ports.update(shop.web2, { allowed_address_pairs: [{ ip_address: '10.0.1.50' }] });

    const [multicast, virtual] = await Promise.all([ask('trace', 'web-1', '224.0.0.5'), ask('trace', 'web-1', 'vip')]);

    expect(multicast).toMatchObject({ code: 2, error: expect.stringContaining('not the address of one machine') });
    expect(virtual.fault.detail).toBe('vip: a virtual address, for which no port has answered yet');
  });

  it('names a router that has no route, over IPv6', async () => {
    const dave = cloud.member('dave');
    const router = await dave.routers.create({ name: 'inner' });
    const { network, subnet } = await dave.networkWithSubnet({ cidr: 'fd00:1::/64' });
    await dave.routers.act(router, 'add_router_interface', { subnet_id: subnet.id });
    const client = await cloud.boot(await dave.portOn(network));

    const { code, fault } = await ask('trace', client.id, 'FD00:2:0::1');

    expect({ code, ...fault }).toMatchObject({
      code: 1,
      cause: 'no_route',
      detail: 'router inner has no route to fd00:2::1',
    });
  });
});

it("draws one project, with its faults, and with users' text as text", async () => {
  const port = await cloud.bind(await owner.portOn(front.network, { name: '<a b="c">&\x01' }));

  const { code, stdout, stderr } = await inWords('topology', 'shop');

  const parse =
    'import sys, xml.etree.ElementTree as x; print(*(e.text for e in x.fromstring(sys.argv[1]).findall(".//{*}text")), sep="\\n")';
  const texts = (await run('/usr/bin/python3', ['-X', 'utf8', '-c', parse, stdout])).split('\n');
  expect(texts).toEqual(expect.arrayContaining(['public', 'edge', 'front', '10.0.2.0/24', 'db-1', '⇄ 203.0.113.10']));
  expect(texts).toEqual(expect.arrayContaining(['<a b="c">&\ufffd', 'DOWN on compute1']));
  expect(texts.filter((text) => text === 'router')).toHaveLength(1);
  expect(code).toBe(1);
  expect(stderr).toContain(`deuteron explain port ${port.id}`);
});

describe('status', () => {
  it('names a failed binding, an unhosted gateway and an orphan, each until it is gone', async () => {
    const stray = `neutron-${crypto.randomUUID()}`;
    await cloud.nbctl(
      'ls-add',
      stray,
      '--',
      'set',
      'Logical_Switch',
      stray,
      'external_ids:"neutron:network_name"=stray',
    );
    await cloud.call('deuteron-translator', 'repair', { scope: 'all' });
    await cloud.settled();

    const { code, faults } = await ask('status');

    expect(code).toBe(1);
    expect(faults.map(({ cause }) => cause)).toEqual(['binding_failed', 'no_gateway_chassis', 'orphans']);

    const [port, router] = faults.map(({ remedy }) => remedy.split(' ').at(-1));
    const admin = cloud.admin();
    await admin.ports.delete(port);
    for (const floating of await admin.floatingIps.list({ router_id: router }))
      await admin.floatingIps.delete(floating);
    await admin.routers.update(router, { external_gateway_info: {} });
    await cloud.nbctl('ls-del', stray);
    await cloud.settled();
    expect(await ask('status')).toMatchObject({ code: 0, faults: [] });
  });

  it('shows the leaders, and then a service that has stopped and what waits for it', async () => {
    await cloud.settled();
    const { code, stdout } = await inWords('status');

    expect(stdout).toMatch(new RegExp(`✓ ovn-translator +active +\\S+, pid ${cloud.service('ovn-translator').pid} `));
    expect(stdout).toMatch(/✓ api-gateway .* version \d+\.\d+\.\d+/);
    expect(stdout).toMatch(/✓ OVN Controller Gateway agent +1 of 1 alive\n\nAll is well/);
    expect(code).toBe(0);

    await cloud.service('maintenance').stop();
    await owner.networks.create();

    await eventually(async () => {
      expect(await ask('status')).toMatchObject({
        code: 1,
        faults: [
          { link: 'maintenance', cause: 'service_down', remedy: expect.stringContaining('deuteron serve maintenance') },
        ],
        backlog: [{ destination: 'notifications', entries: 1 }],
      });
    });
  });

  it('names a server that is away, and still tells the rest', async () => {
    await cloud.servers.southbound.whileStopped(async () => {
      const { code, stdout } = await cloud.deuteron('status', '--timeout', '1');

      expect(code).toBe(1);
      expect(stdout).toMatch(
        /✗ southbound +OVN_Southbound is unavailable[^]*api-gateway +serving[^]*ovn_sb_connection/,
      );
    });
  });
});

it('shows the progress of long work on a terminal, and leaves none of it behind', async () => {
  const command = `${process.execPath} ${join(ROOT, 'bin/deuteron.js')} ovn sync --config-file ${cloud.configFile}`;

  const screen = await run('script', ['--quiet', '--return', '--command', command, '/dev/null']);

  const lines = screen.split('\r\x1b[K');
  expect(lines).toContainEqual(expect.stringMatching(/^Comparing \[.{20}\] \d+ of \d+ objects$/));
  expect(lines.at(-1).trim()).toBe('Northbound agrees with the database.');
});
