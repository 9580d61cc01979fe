import { eventually } from '@deuteron/testing';
import { askMetadata, becomesDropped, reaches, stayConnected } from './probes.ts';
import type { World } from './world.ts';

/** This kernel need not have 802.1Q devices, so the guest tags its frames with an Open vSwitch of its own. */
async function startGuestSwitch(vm) {
  const here = ['env', 'OVS_RUNDIR=/run'];
  const vsctl = (...args: string[]) => vm.run(...here, 'ovs-vsctl', '--timeout=30', ...args);
  await vm.run('ovsdb-tool', 'create', '/run/conf.db');
  await vm.daemon('ovsdb', [...here, 'ovsdb-server', '/run/conf.db', '--remote=punix:db.sock'], () =>
    vsctl('--no-wait', 'init'),
  );
  await vm.daemon('vswitchd', [...here, 'ovs-vswitchd', '--disable-system']);
  await vsctl(
    'add-br',
    'guest',
    '--',
    'set',
    'Bridge',
    'guest',
    'datapath_type=netdev',
    '--',
    'add-port',
    'guest',
    'eth0',
  );
  return vsctl;
}

/** What QEMU sends when a guest resumes on another host. It is OVN's signal to let the port's traffic flow there. */
function sendRarp(vm, device: string) {
  const mac = vm.port.mac_address.replaceAll(':', '');
  const frame = `ffffffffffff${mac}80350001080006040003${mac}00000000${mac}00000000`.padEnd(120, '0');
  return vm.pipe(frame, 'sh', '-c', `busybox xxd -r -p | socat -u - INTERFACE:${device}`);
}

export function ports(world: World): void {
  it("carries a trunk's subport on its VLAN, and on no other", async () => {
    const alice = world.cloud.member('alice');
    const { network: untagged } = await alice.networkWithSubnet({ cidr: '10.0.1.0/24' });
    const { network: tagged } = await alice.networkWithSubnet({ cidr: '10.0.2.0/24' });
    const [guest, peer] = await Promise.all([
      world.server(alice, untagged, 'gateway2'),
      world.server(alice, tagged, 'gateway1'),
    ]);
    const subport = await alice.portOn(tagged);
    const [{ ip_address }] = subport.fixed_ips;
    const sub_ports = [{ port_id: subport.id, segmentation_type: 'vlan', segmentation_id: 101 }];
    await alice.trunks.create({ port_id: guest.port.id, sub_ports });
    const [vsctl] = await Promise.all([startGuestSwitch(guest), peer.listen(80)]);
    await vsctl(
      'add-port',
      'guest',
      'vlan',
      'tag=101',
      '--',
      'set',
      'Interface',
      'vlan',
      'type=internal',
      `mac="${subport.mac_address}"`,
    );
    await guest.ip(`address add ${ip_address}/24 dev vlan`, 'link set vlan up');

    expect(await reaches(guest, peer.v4, 80)).toBe(ip_address);
    await world.cloud.untilStatus(subport, 'ACTIVE');

    await vsctl('set', 'Port', 'vlan', 'tag=102');
    await becomesDropped(guest, peer.v4, 80);
  });

  it('keeps a TCP connection through a live migration, and has metadata ready on arrival', async () => {
    const { cloud, fabric } = world;
    const [alice, nova] = [cloud.member('alice'), cloud.novaUser()];
    const { network } = await alice.networkWithSubnet();
    const [vm, client] = await Promise.all(['gateway1', 'gateway2'].map((host) => world.server(alice, network, host)));
    const { port } = vm;
    const [tap, destination] = [`tap${port.id.slice(0, 11)}`, fabric.node('compute1').machine];
    const bindings = nova.ports.nested(port, 'bindings');
    await vm.listen(80);
    await reaches(client, vm.v4, 80);
    const connection = await stayConnected(client, vm.v4, 80);
    expect(await connection.echo('before')).toBe('before');

    // The guest's namespace stays where it is. A second cable, to the destination, takes over from the first.
    await bindings.create({ host: 'compute1' });
    await nova.ports.update(port, { 'binding:profile': { migrating_to: 'compute1' } });
    await destination.wire(tap, vm, 'eth1');
    await vm.ip(`link set eth1 down address ${port.mac_address} mtu ${network.mtu}`);
    await cloud.plug(port, 'compute1');
    await eventually(async () => expect(await destination.namespaces()).toContain(`ovnmeta-${network.id}`));
    expect(await connection.echo('while it is copied')).toBe('while it is copied');

    await vm.ip('link set eth0 down', 'address flush dev eth0', `address add ${vm.v4}/24 dev eth1`, 'link set eth1 up');
    await eventually(async () => {
      await sendRarp(vm, 'eth1');
      await client.ping(vm.v4);
    });
    expect(await connection.echo('once it has resumed')).toBe('once it has resumed');

    await bindings.act('compute1', 'activate');
    await cloud.unplug(port, 'gateway1');
    await bindings.delete('gateway1');
    await world.enforced();
    expect(await connection.echo('after')).toBe('after');
    expect(await cloud.untilStatus(port, 'ACTIVE')).toMatchObject({ 'binding:host_id': 'compute1' });
    await vm.ip('route add 169.254.169.254 dev eth1');
    await eventually(async () => expect(await askMetadata(vm)).toMatchObject({ instance: port.device_id }));
    connection.close();
  });
}
