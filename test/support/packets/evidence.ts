// What a failed packet test leaves behind, so that a lost packet can be explained after its cloud is gone.
import { globSync } from 'node:fs';
import { cp, mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '../../../tools/cloud/daemon.ts';
import { ROOT } from '../../../tools/cloud/workspace.ts';
import type { TestCloud } from '../test-cloud.ts';
import type { Node } from './fabric.ts';
import type { Machine } from './machine.ts';

/** Shows a machine's own network, each named namespace in it, and each strongSwan's SAs with their counters. */
const NETWORK_STATE = `
  for within in '' $(ls /run/netns); do
    for command in 'ip -s address' 'ip route show table all' 'ip rule' 'ip neighbour' 'ip -s xfrm state list nokeys' \\
        'ip -s xfrm policy' 'cat /proc/net/xfrm_stat /proc/net/snmp'; do
      echo "# $within $command"; \${within:+ip netns exec $within} $command
    done
  done 2>&1
  for socket in /run/ipsec/*/run/charon.vici; do
    [ -S $socket ] && echo "# $socket" && timeout 10 swanctl --list-sas --uri unix://$socket 2>&1
  done; true`;

const SWITCH_COMMANDS = ['dpif/show', 'dpctl/dump-flows', 'dpctl/dump-conntrack', 'tnl/neigh/show', 'ovs/route/show'];

/** Follows a server's last lost IPv4 ping through OVN's logical flows. */
async function traceLostPing(cloud: TestCloud, vm: Machine, port): Promise<string> {
  const address = vm.lostPing;
  const [{ gateway = address, prefsrc }] = JSON.parse(await vm.run('ip', '-json', 'route', 'get', address));
  const [{ lladdr }] = JSON.parse(await vm.run('ip', '-json', 'neighbour', 'show', gateway));
  const flow = `inport == "${port.id}" && eth.src == ${port.mac_address} && eth.dst == ${lladdr} &&
    ip4.src == ${prefsrc} && ip4.dst == ${address} && ip.ttl == 64 && icmp4.type == 8`;
  return run('ovn-trace', [`--db=${cloud.ovn.southbound.remote}`, '--ct=new', `neutron-${port.network_id}`, flow]);
}

/** Resolves to the folder that it has filled. A probe that fails leaves its error in its file. */
export async function keepEvidence(cloud: TestCloud, nodes: Node[], machines: Machine[], ports: Map<Machine, object>) {
  await mkdir(join(ROOT, '.state/evidence'), { recursive: true });
  const folder = await mkdtemp(join(ROOT, '.state/evidence/packets-'));
  const keep = async (name: string, probe: Promise<string>) =>
    writeFile(join(folder, `${name}.txt`), await probe.catch(String));

  // Datapath flows expire within seconds, so they come first.
  for (const { chassis } of nodes) {
    const sockets = join(cloud.folder, chassis.host);
    const target = ['--timeout=10', '-t', join(sockets, `ovs-vswitchd.${chassis.vswitchd.pid}.ctl`)];
    for (const command of SWITCH_COMMANDS)
      await keep(`${chassis.host}-${command.replaceAll('/', '-')}`, run('ovs-appctl', [...target, command]));
    const flows = ['--timeout=10', '-OOpenFlow15', 'dump-flows', `unix:${sockets}/br-int.mgmt`];
    await keep(`${chassis.host}-openflow`, run('ovs-ofctl', flows));
    await keep(`${chassis.host}-interfaces`, chassis.vsctl('list', 'Interface'));
  }
  for (const machine of machines) await keep(`${machine.name}-network`, machine.run('sh', '-c', NETWORK_STATE));
  for (const [vm, port] of ports) if (vm.lostPing) await keep(`${vm.name}-ovn-trace`, traceLostPing(cloud, vm, port));
  for (const name of ['northbound', 'southbound'])
    await keep(name, run('ovsdb-client', ['--timeout=10', '--format=list', 'dump', cloud.ovn[name].remote]));
  await keep('logical-flows', cloud.sbctl('lflow-list'));
  for (const log of globSync('**/*.log', { cwd: cloud.folder }))
    await cp(join(cloud.folder, log), join(folder, 'logs', log));
  return folder;
}
