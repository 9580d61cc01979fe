import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually } from '@deuteron/testing';
import { askMetadata, startIpv6 } from './probes.ts';
import type { World } from './world.ts';

const ADDRESS = '10.0.0.50';
const OVER_IPV6 = { host: '[fe80::a9fe:a9fe%25eth0]' };

export function metadata(world: World): void {
  let alice, red, blue, node;

  const identityOf = ({ port }) => ({ status: 200, instance: port.device_id, project: port.project_id });
  const isServed = (vm, how?) =>
    eventually(async () => expect(await askMetadata(vm, how)).toMatchObject(identityOf(vm)));
  const namespaceOf = (vm) => `ovnmeta-${vm.port.network_id}`;
  const pidFileOf = (vm) => join(world.cloud.folder, 'compute1/external/pids', `${vm.port.network_id}.pid.haproxy`);
  const haproxyOf = async (vm) => Number(await readFile(pidFileOf(vm), 'utf8'));

  async function serverOf(user) {
    const { network, subnet } = await user.networkWithSubnet();
    await user.subnets.create({ network_id: network.id, ip_version: 6, cidr: 'fd00::/64', ipv6_address_mode: 'slaac' });
    return world.server(user, network, 'compute1', { fixed_ips: [{ subnet_id: subnet.id, ip_address: ADDRESS }] });
  }

  beforeAll(async () => {
    alice = world.cloud.member('alice');
    node = world.fabric.node('compute1');
    [red, blue] = await Promise.all([alice, world.cloud.member('bob')].map(serverOf));
  });

  it('lists the agent as alive', async () => {
    await eventually(async () => {
      const agents = await world.cloud.admin().agents.list({ binary: 'neutron-ovn-metadata-agent' });
      expect(agents).toMatchObject([{ host: 'compute1', alive: true }]);
    });
  });

  it('keeps apart two networks that use the same addresses, whatever a server claims', async () => {
    await Promise.all([isServed(red), isServed(blue)]);

    const headers = {
      'X-Instance-ID': blue.port.device_id,
      'X-Tenant-ID': blue.port.project_id,
      'X-OVN-Network-ID': blue.port.network_id,
      'X-Forwarded-For': '10.0.0.51',
    };
    expect(await askMetadata(red, { headers })).toEqual({
      ...identityOf(red),
      address: ADDRESS,
      path: '/openstack/latest/meta_data.json',
    });
  });

  it('answers on the IPv6 address, and limits the rate for that version alone', async () => {
    await Promise.all([startIpv6(red), startIpv6(blue)]);
    await isServed(red, OVER_IPV6);

    const burst = (how?) => Promise.all(Array.from({ length: 5 }, async () => (await askMetadata(red, how)).status));
    expect(await burst(OVER_IPV6)).toContain(429);
    expect(await burst()).toEqual([200, 200, 200, 200, 200]);
    await isServed(blue, OVER_IPV6);
  });

  it('restores a dead haproxy and a deleted namespace', async () => {
    const before = await Promise.all([haproxyOf(red), haproxyOf(blue)]);
    process.kill(before[0], 'SIGKILL');
    await node.machine.ip(`netns delete ${namespaceOf(blue)}`);

    await eventually(async () => expect(await haproxyOf(blue)).not.toBe(before[1]));
    await Promise.all([isServed(red), isServed(blue)]);
  });

  it("adopts what it left, clears away what Neutron's agent left, and drops a network whose last server went", async () => {
    const haproxy = await haproxyOf(red);
    const leftover = '11111111-2222-4333-8444-555555555555';
    const { systemId } = node.chassis;

    await world.agent.whileKilled(async () => {
      await node.machine.ip(
        `netns add ovnmeta-${leftover}`,
        `link add tap11111111-20 type veth peer name tap11111111-21 netns ovnmeta-${leftover}`,
      );
      await node.chassis.vsctl('add-port', 'br-int', 'tap11111111-20');
      await world.cloud.sbctl(
        'set',
        'Chassis_Private',
        systemId,
        `external_ids:"neutron:description-neutron-agent"=old`,
      );
      await world.cloud.unplug(blue.port, 'compute1');
    });

    await eventually(async () => {
      const namespaces = await node.machine.namespaces();
      expect(namespaces).not.toContain(`ovnmeta-${leftover}`);
      expect(namespaces).not.toContain(namespaceOf(blue));
      expect(await world.cloud.sbctl('list', 'Chassis_Private', systemId)).not.toContain('neutron-agent');
    });
    const taps = (await node.chassis.vsctl('list-ports', 'br-int')).split('\n');
    expect(taps).not.toContain('tap11111111-20');
    expect(taps).not.toContain(`tap${blue.port.network_id.slice(0, 10)}0`);
    await isServed(red);
    expect(await haproxyOf(red)).toBe(haproxy);
  });

  it("follows a network's MTU and a port's server", async () => {
    await alice.networks.update(red.port.network_id, { mtu: 1300 });
    await eventually(async () =>
      expect(await node.machine.run('ip', '-n', namespaceOf(red), 'link')).toContain('mtu 1300'),
    );
    await isServed(red);

    await world.cloud.novaUser().ports.update(red.port, { device_id: '' });
    await eventually(async () => expect(await askMetadata(red)).toEqual({ status: 404 }));
  });
}
