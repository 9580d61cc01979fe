import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, startCloud } from '@deuteron/testing';

const DOWN_TIME_S = 2;

const cloud = await startCloud({
  services: ['api-gateway', 'ovn-translator', 'agent-liveness'],
  chassis: [{ host: 'compute1', gateway: false }],
  config: { DEFAULT: { agent_down_time: DOWN_TIME_S } },
});
const admin = cloud.admin();
const { agents } = admin;
const network = await admin.networks.create();
const compute1 = cloud.chassis('compute1');

const untilAlive = (id: string, alive: boolean) =>
  eventually(async () => expect((await agents.show(id)).alive).toBe(alive));
const bindNewPort = () => admin.portOn(network, { 'binding:host_id': 'compute1' });
const currentPing = async () => (await cloud.southbound.find('SB_Global')).nb_cfg;
const write = (keys: Record<string, string | number>) =>
  cloud.sbctl(
    'set',
    'Chassis_Private',
    compute1.systemId,
    ...Object.entries(keys).map(([key, value]) => `external_ids:"${key}"="${value}"`),
  );

it('finds a controller dead while it hangs, says so when asked, and finds it alive once it answers again', async () => {
  await compute1.controller.whilePaused(async () => {
    await untilAlive(compute1.systemId, false);
    const port = await bindNewPort();
    expect(port['binding:vif_type']).toBe('binding_failed');

    await cloud.nbctl('--wait=sb', 'sync');
    const [explained, status] = await Promise.all([
      cloud.ask('explain', 'port', port.id),
      cloud.ask('status', 'compute1'),
    ]);
    expect(explained).toMatchObject({ code: 1, fault: { link: 'chassis', cause: 'dead_chassis' } });
    expect(explained.fault.remedy).toContain('Restart ovn-controller on compute1');
    expect(status).toMatchObject({ code: 1, agents: [{ alive: false }] });
    expect(status.faults.map(({ cause }) => cause)).toContain('dead_agent');
  });

  await untilAlive(compute1.systemId, true);
});

it('keeps a cleanly stopped controller listed as dead, with its description', async () => {
  await agents.update(compute1.systemId, { description: 'rack 4' });

  await compute1.controller.whileStopped(async () => {
    await cloud.sbctl('--if-exists', 'chassis-del', compute1.systemId);
    await untilAlive(compute1.systemId, false);
    expect(await agents.show(compute1.systemId)).toMatchObject({ host: 'compute1', description: 'rack 4' });
  });

  await untilAlive(compute1.systemId, true);
  expect((await agents.show(compute1.systemId)).description).toBe('rack 4');
});

it('judges the agents beside a controller by their own answers', async () => {
  await write({ 'neutron:ovn-metadata-id': 'metadata-1', 'neutron:ovn-vpnagent-id': 'vpn-1' });
  await untilAlive('vpn-1', true);

  await eventually(async () => {
    await write({ 'neutron:ovn-metadata-sb-cfg': await currentPing() });
    expect(await agents.list({ sort_key: 'agent_type', sort_dir: 'asc' })).toMatchObject([
      { agent_type: 'OVN Controller agent', alive: true },
      { agent_type: 'OVN Metadata agent', binary: 'neutron-ovn-metadata-agent', host: 'compute1', alive: true },
      { agent_type: 'VPN Agent', binary: 'neutron-ovn-vpn-agent', host: 'compute1', alive: false },
    ]);
  });

  await agents.delete('vpn-1');
  await agents.delete('metadata-1');
  expect(await agents.list()).toMatchObject([{ id: compute1.systemId, alive: true }]);
  expect((await cloud.southbound.find('Chassis_Private')).external_ids).not.toHaveProperty(['neutron:ovn-vpnagent-id']);
});

it('blames no agent for an outage of ovn-northd or Southbound', async () => {
  const { northd, southbound } = cloud.servers;

  await northd.whilePaused(async () => {
    // Nothing may happen here, so only the clock can end the wait.
    await sleep(DOWN_TIME_S * 1300);
    expect((await cloud.northbound.find('NB_Global')).nb_cfg).toBeLessThanOrEqual((await currentPing()) + 1);
    await untilAlive(compute1.systemId, true);
    await southbound.whileKilled(async () => expect(await agents.list()).toMatchObject([{ alive: true }]));
  });

  const before = await currentPing();
  await eventually(async () => expect((await cloud.southbound.find('Chassis_Private')).nb_cfg).toBeGreaterThan(before));
});

it('binds by the last known facts while it is away, and asks for patience if there are none', async () => {
  await untilAlive(compute1.systemId, true);

  await cloud.service('agent-liveness').whileStopped(async () => {
    expect((await bindNewPort())['binding:vif_type']).toBe('ovs');
    await cloud.sql('DELETE FROM deuteron_chassis');
    await cloud.sql('DELETE FROM deuteron_projections');
    await expect(bindNewPort()).rejects.toHaveStatus(503);
  });

  await eventually(async () => expect((await bindNewPort())['binding:vif_type']).toBe('ovs'));
});

it('lets a second copy take over', async () => {
  const second = await cloud.addService('agent-liveness');
  expect(second.log()).not.toContain('Now active');

  await cloud.service('agent-liveness').kill();
  await compute1.configure({ 'ovn-cms-options': 'enable-chassis-as-gw' });

  await eventually(async () =>
    expect((await agents.show(compute1.systemId)).agent_type).toBe('OVN Controller Gateway agent'),
  );
  expect((await agents.update(compute1.systemId, { description: 'rack 5' })).description).toBe('rack 5');
});
