// One story, told in order: each test goes on from where the last one ended.
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { describeWithPackets, eventually, Fabric, startCloud } from '@deuteron/testing';
import { installLibreswan, LIBRESWAN } from './connections.ts';
import { OFFICE, startOffice } from './office.ts';
import { AGENT_FOLDER, Site } from './site.ts';

const HOSTS = ['node1', 'node2'];
const SECRET = 'k3y-0f-th3-s1t3s';
const KEY = `${SECRET} "quoted" # not a comment\n} conn other`;
const AGENT = { ipsec: { config_base_dir: AGENT_FOLDER, enable_detailed_logging: true } };
const LIBRESWAN_DRIVER = 'neutron_vpnaas.services.vpn.device_drivers.ovn_ipsec.OvnLibreSwanDriver';

const isRunning = (pid: number) =>
  existsSync(`/proc/${pid}`) && !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));

describeWithPackets('IPsec between sites', () => {
  let cloud, fabric, outside;
  let east: Site, west: Site, north: Site;
  let eastToWest, westToEast, eastToNorth, northToEast;
  const agents = {};

  const untilAlive = (host: string, alive: boolean) =>
    eventually(async () => {
      expect(await cloud.admin().agents.list({ host, agent_type: 'VPN Agent' })).toMatchObject([{ alive }]);
    });
  const untilTrafficFlows = () => eventually(() => east.vm.ping(west.address), { timeoutMs: 60_000 });
  const tapsOn = async (host: string) => {
    const { machine, chassis } = fabric.node(host);
    const links = JSON.parse(await machine.run('ip', '-json', 'link')).map(({ ifname }) => ifname);
    const ports = (await chassis.vsctl('list-ports', 'br-int')).split('\n');
    return [...new Set([...links, ...ports])].filter((name) => name.startsWith('tap'));
  };

  beforeAll(async () => {
    cloud = await startCloud({
      chassis: [],
      config: {
        DEFAULT: { agent_down_time: 4 },
        deuteron: { vpn_check_interval: 0.5 },
      },
    });
    await (fabric = new Fabric(cloud)).start(HOSTS);
    outside = (await fabric.publicNetwork()).network;
    for (const host of HOSTS) {
      agents[host] = await fabric.startAgent('vpn-agent', host, { ...AGENT, deuteron: { ipsec_in_userspace: true } });
    }
    for (const host of HOSTS) await untilAlive(host, true);
    east = await new Site(cloud, fabric).build(1, outside);
    west = await new Site(cloud, fabric).build(2, outside);
    await Promise.all([east.boot('node1'), west.boot('node2')]);
  }, 300_000);

  afterAll(() => fabric?.stop());

  it('says that a peer is unreachable, and lets nothing out or in without a tunnel', async () => {
    eastToWest = await east.connect(west, { psk: KEY });

    await east.until(eastToWest, 'DOWN', /^peer unreachable/);

    expect((await east.user.vpnServices.show(east.service)).status).toBe('ACTIVE');
    const echoesSeenBy = async (machine) => {
      const counters = (await machine.run('cat', '/proc/net/snmp'))
        .split('\n')
        .filter((line) => line.startsWith('Icmp:'));
      const [names, values] = counters.map((line) => line.split(' '));
      return Number(values[names.indexOf('InEchos')]);
    };
    await fabric.outside.ip(
      `address add ${west.address}/32 dev lo`,
      `route add ${east.subnet.cidr} via ${east.service.external_v4_ip}`,
    );
    await eventually(() => fabric.outside.ping(east.service.external_v4_ip));
    await eventually(() => east.vm.ping('169.254.0.2'));
    await Promise.allSettled([east.vm.ping(west.address), fabric.outside.ping(east.address)]);
    expect([await echoesSeenBy(fabric.outside), await echoesSeenBy(east.vm)]).toEqual([0, 0]);
  });

  it('says that the keys differ, and comes up once they agree', async () => {
    westToEast = await west.connect(east, { psk: 'a wrong key' });

    await east.until(eastToWest, 'DOWN', /^authentication failed/);
    await west.until(westToEast, 'DOWN', /^authentication failed/);

    const explained = await eventually(async () => {
      const answer = await cloud.ask('explain', 'vpn', eastToWest.id);
      expect(answer).toMatchObject({ code: 1, fault: { link: 'tunnel', cause: 'wrong_key' } });
      return answer;
    });
    expect(explained.fault.detail).toContain(`${westToEast.id} has a different pre-shared key`);
    expect(JSON.stringify(explained)).not.toMatch(new RegExp(`${SECRET}|a wrong key`));

    await west.user.siteConnections.update(westToEast, { psk: KEY });

    await east.until(eastToWest, 'ACTIVE', /^$/);
    await west.until(westToEast, 'ACTIVE', /^$/);
  });

  it('carries ping and TCP between servers, in ESP', async () => {
    const data = randomBytes(100_000).toString('hex');

    await untilTrafficFlows();
    const reply = await east.vm.exchange(west.address, 80, data);

    expect(reply.seenAs).toBe(east.address);
    expect(reply.echo === data).toBe(true);
    expect(await west.vm.exchange(east.address, 80, 'back')).toEqual({ seenAs: west.address, echo: 'back' });
    const traced = await cloud.ask('trace', east.address, west.address, '--tcp', '80');
    expect(traced.links.at(-1)).toMatchObject({ link: 'tunnel', state: 'ok' });
    expect(await east.host()).not.toBe(await west.host());
    for (const sas of [await east.sasOf(eastToWest), await west.sasOf(westToEast)]) {
      const total = (counter: string) => sas.reduce((sum, sa) => sum + sa[counter], 0);
      expect(Math.min(total('sent'), total('received'))).toBeGreaterThan(data.length / 1500);
    }
  });

  it('leaves a tunnel alone while another is added, changed and disabled', async () => {
    const spis = await east.spisOf(eastToWest);
    north = await new Site(cloud, fabric).build(3, outside);
    const common = { psk: KEY, ike: { ike_version: 'v1' } };

    northToEast = await north.connect(east, {
      ...common,
      address: east.service.external_v6_ip,
      initiator: 'response-only',
    });
    await north.until(northToEast, 'DOWN', /^waiting for the peer/);
    eastToNorth = await east.connect(north, { ...common, address: north.service.external_v6_ip });
    await east.until(eastToNorth, 'ACTIVE');
    await eventually(() => east.vm.ping('10.3.0.1'));

    await east.user.siteConnections.update(eastToNorth, { psk: 'a wrong key' });
    await east.until(eastToNorth, 'DOWN', /^authentication failed/);
    await east.user.siteConnections.update(eastToNorth, { admin_state_up: false });
    await east.until(eastToNorth, 'DOWN', /^administratively down/);
    await north.until(northToEast, 'DOWN');

    expect(spis).not.toEqual([]);
    // When both ends initiate, a second SA may join the first.
    expect(await east.spisOf(eastToWest)).toEqual(expect.arrayContaining(spis));
    await east.vm.ping(west.address);
  });

  it('reaches a peer outside the cloud, from a second service with legacy peer CIDRs', async () => {
    const service = await west.user.vpnServices.create({ router_id: west.router.id, subnet_id: west.subnet.id });
    const office = await startOffice(fabric, { gateway: service.external_v4_ip, cidr: west.subnet.cidr, key: SECRET });

    const connection = await west.user.siteConnections.create({
      vpnservice_id: service.id,
      ikepolicy_id: (await west.user.ikePolicies.create()).id,
      ipsecpolicy_id: (await west.user.ipsecPolicies.create()).id,
      peer_address: OFFICE.address,
      peer_id: OFFICE.id,
      peer_cidrs: OFFICE.cidrs,
      psk: SECRET,
    });

    await west.until(connection, 'ACTIVE');
    for (const address of OFFICE.servers) {
      expect(await eventually(() => west.vm.exchange(address, 80, 'hi'))).toEqual({ seenAs: west.address, echo: 'hi' });
    }
    await eventually(() => office.ping(west.address));
    await east.vm.ping(west.address);
  });

  it('mends a daemon that dies while the bus is away', async () => {
    const host = await east.host();
    const relay = await fabric.reach(host, cloud.vhost.amqpUrl);
    const spis = await east.spisOf(eastToWest);

    await relay.whileCut(async () => {
      for (const pid of await east.processes(host)) process.kill(pid, 'SIGKILL');
      await eventually(async () =>
        expect((await east.spisOf(eastToWest)).filter((spi) => !spis.includes(spi))).not.toEqual([]),
      );
      await untilTrafficFlows();
    });

    await east.until(eastToWest, 'ACTIVE');
  });

  it('keeps its tunnels through a restart of the agent', async () => {
    const host = await east.host();
    const before = { spis: await east.spisOf(eastToWest), processes: await east.processes(host) };

    await agents[host].whileStopped(() => east.vm.ping(west.address));

    await eventually(async () =>
      expect(await agents[host].metric('deuteron_vpn_agent_connections', { status: 'ACTIVE' })).toBeGreaterThan(0),
    );
    expect({ spis: await east.spisOf(eastToWest), processes: await east.processes(host) }).toEqual(before);
    await east.vm.ping(west.address);
  });

  it('moves a tunnel when its agent is killed, and the agent tidies up when it is back', async () => {
    const host = await east.host();
    const processes = await east.processes(host);

    await agents[host].whileKilled(async () => {
      await cloud.reconfigure({ DEFAULT: { allow_automatic_vpnagent_failover: true } }, ['vpnaas']);
      await eventually(async () => expect(await east.host()).toBe(await west.host()));
      await eventually(async () => expect(await east.sasOf(eastToWest)).not.toEqual([]));
      await east.until(eastToWest, 'ACTIVE');
      await untilTrafficFlows();
      await eventually(async () =>
        expect((await east.sasOf(eastToWest)).some(({ received }) => received > 0)).toBe(true),
      );
    });

    await eventually(async () => expect(await fabric.node(host).machine.namespaces()).toEqual([]));
    expect(processes.filter(isRunning)).toEqual([]);
    expect(await east.vm.exchange(west.address, 80, 'again')).toEqual({ seenAs: east.address, echo: 'again' });
  });

  it('brings up an IKE SA from a node with Libreswan', async () => {
    const hosting = await east.host();
    const idle = HOSTS.find((host) => host !== hosting);
    await agents[idle].stop();
    await installLibreswan(fabric.node(idle).machine);
    const libreswan = {
      vpnagent: { vpn_device_driver: LIBRESWAN_DRIVER },
      deuteron: { libreswan_programs: LIBRESWAN },
    };
    agents[idle] = await fabric.startAgent('vpn-agent', idle, { ...AGENT, ...libreswan });
    await untilAlive(idle, true);
    const south = await new Site(cloud, fabric).build(4, outside);

    await west.connect(south, { psk: KEY, initiator: 'response-only' });
    await south.connect(west, { psk: KEY });

    await eventually(() => expect(agents[idle].log()).toMatch(/established IKE SA/));
    const secrets = `${AGENT_FOLDER}/${south.router.id}/etc/ipsec.secrets`;
    expect(await fabric.node(idle).machine.run('stat', '--format=%a', secrets)).toBe('600\n');
  });

  it('has written the key to no log or notification', async () => {
    const written = [
      ...cloud.services.map((service) => service.log()),
      JSON.stringify(await cloud.notifications()),
    ].join();

    expect(written).toContain('IKE_SA');
    for (const encoding of ['utf8', 'base64', 'hex']) {
      expect(written.includes(Buffer.from(SECRET).toString(encoding).slice(0, 16))).toBe(false);
    }
  });

  it('leaves no namespace, process, file, port or OVN row once all is deleted', async () => {
    const admin = cloud.admin();
    const processes = [];
    for (const host of HOSTS) {
      const { machine } = fabric.node(host);
      for (const name of await machine.namespaces())
        processes.push(...(await machine.run('ip', 'netns', 'pids', name)).split('\n').filter(Boolean));
    }

    for (const collection of [admin.siteConnections, admin.vpnServices]) {
      for (const object of await collection.list()) await collection.delete(object);
    }

    for (const host of HOSTS) {
      const { machine } = fabric.node(host);
      await eventually(async () => expect(await machine.namespaces()).toEqual([]));
      expect(await machine.run('ls', AGENT_FOLDER)).toBe('');
      expect(await tapsOn(host)).toHaveLength(1); // the server's
    }
    expect(processes).toHaveLength(4);
    expect(processes.filter(isRunning)).toEqual([]);
    expect((await admin.ports.list()).filter(({ name, device_owner }) => /vpn/.test(name + device_owner))).toEqual([]);
    await cloud.settled();
    for (const table of [
      'Logical_Switch',
      'Logical_Switch_Port',
      'Logical_Router_Port',
      'Logical_Router_Static_Route',
    ]) {
      expect(JSON.stringify(await cloud.northbound.rows(table))).not.toMatch(/vpn|169\.254\.0\./);
    }
  });
});
