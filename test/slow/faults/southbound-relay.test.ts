// Southbound through a server that does not lead: a relay, or one follower.
import { Daemon, eventually, freePort, freshFolder, startCloud } from '@deuteron/testing';
import { runDirectories } from '../../../tools/cloud/ovn.ts';
import { accepts } from '../../../tools/cloud/wait.ts';

const cloud = await startCloud({
  clustered: true,
  services: ['api-gateway', 'ovn-translator', 'agent-liveness', 'port-status'],
  chassis: ['compute1'],
});
const admin = cloud.admin();
const network = await admin.networks.create();

const [port, { path: folder }] = [await freePort(), await freshFolder()];
const relay = new Daemon({
  name: 'relay',
  folder,
  command: ['ovsdb-server', `--remote=ptcp:${port}:127.0.0.1`, `relay:OVN_Southbound:${cloud.ovn.southbound.remote}`],
  env: runDirectories(folder),
  ready: () => accepts(port),
});
await relay.start();
afterAll(() => relay.kill());

async function follower() {
  const leader = await eventually(() => cloud.ovn.southbound.leader());
  return cloud.ovn.southbound.members.find((member) => member !== leader).remote;
}

it.each([
  ['follower', follower],
  ['relay', () => `tcp:127.0.0.1:${port}`],
])('lists, changes and deletes agents, and boots a port, through a %s', async (kind, endpoint) => {
  await cloud.reconfigure({ ovn: { ovn_sb_connection: await endpoint() } }, [
    'ovn-translator',
    'agent-liveness',
    'port-status',
  ]);
  await cloud.addChassis({ host: kind });
  const [agent] = await eventually(async () => {
    const found = await admin.agents.list({ host: kind });
    expect(found).toMatchObject([{ alive: true }]);
    return found;
  });

  const vm = await admin.portOn(network);
  await cloud.boot(vm, kind);
  expect(await admin.ports.show(vm)).toMatchObject({ status: 'ACTIVE', 'binding:vif_type': 'ovs' });
  expect((await admin.agents.update(agent, { description: 'rack 5' })).description).toBe('rack 5');

  await admin.ports.delete(vm);
  await cloud.chassis(kind).controller.kill();
  await admin.agents.delete(agent);
  expect(await admin.agents.list({ host: kind })).toEqual([]);
});

it('hands over to another copy when the relay of the active one ends', async () => {
  await cloud.reconfigure({ ovn: { ovn_sb_connection: `tcp:127.0.0.1:${port}` } }, ['agent-liveness']);
  await eventually(async () =>
    expect(await cloud.service('agent-liveness').metric('deuteron_leader', { lock: 'deuteron_agent_liveness' })).toBe(
      1,
    ),
  );
  await cloud.addService('agent-liveness', { ovn: { ovn_sb_connection: cloud.ovn.southbound.remote } });

  await relay.whileKilled(async () => {
    await cloud.addChassis({ host: 'late' });
    await eventually(async () => expect(await admin.agents.list({ host: 'late' })).toHaveLength(1));
  });
});
