import { randomUUID } from 'node:crypto';
import { eventually, startCloud } from '@deuteron/testing';

const cloud = await startCloud({
  services: ['api-gateway', 'agent-liveness'],
  chassis: [
    { host: 'compute1', gateway: false, zones: ['compute-only'] },
    { host: 'gateway1', zones: ['east', 'west'] },
  ],
});
const admin = cloud.admin();
const { agents } = admin;
const gateway = cloud.chassis('gateway1');

const TIME = expect.stringMatching(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/);
const DHCP = {
  agent_type: 'DHCP agent',
  binary: 'neutron-dhcp-agent',
  host: 'dhcp1',
  topic: 'dhcp_agent',
  availability_zone: 'east',
};

function report(agent_state: object, at = new Date()) {
  return cloud.call('q-reports-plugin', 'report_state', {
    agent_state: { agent_state },
    time: at.toISOString().replace('Z', '000'),
  });
}

const firstReport = await report({ ...DHCP, configurations: { networks: 3 }, start_flag: true });
const [dhcp] = await agents.list({ binary: DHCP.binary });

async function followPages(collection: string, query: object) {
  const pages = [];
  for (let path = collection; path; query = {}) {
    const body = await admin.send('GET', path, { query });
    pages.push(...body[collection]);
    path = body[`${collection}_links`].find(({ rel }) => rel === 'next')?.href;
  }
  return pages;
}

describe('reading', () => {
  it('shows a chassis as its controller', async () => {
    expect(await agents.show(gateway.systemId)).toEqual({
      id: gateway.systemId,
      agent_type: 'OVN Controller Gateway agent',
      binary: 'ovn-controller',
      topic: 'n/a',
      host: 'gateway1',
      alive: true,
      admin_state_up: true,
      description: '',
      availability_zone: 'east, west',
      configurations: { chassis_name: gateway.systemId, 'bridge-mappings': 'public:br-public' },
      heartbeat_timestamp: TIME,
    });
  });

  it('filters, sorts and pages both kinds of agent together', async () => {
    const byHost = { limit: 1, sort_key: 'host', sort_dir: 'desc', fields: 'host' };

    expect(await followPages('agents', byHost)).toEqual([
      { host: 'gateway1' },
      { host: 'dhcp1' },
      { host: 'compute1' },
    ]);
    expect(await agents.list({ host: ['dhcp1', 'compute1'], alive: 'True', admin_state_up: true })).toHaveLength(2);
    expect(await agents.list({ topic: 'n/a', agent_type: 'OVN Controller agent', fields: 'host' })).toEqual([
      { host: 'compute1' },
    ]);
    expect(await agents.list({ alive: false })).toEqual([]);
  });

  it('hides agents from members, and shows them the zones', async () => {
    const alice = cloud.member('alice');

    expect(await alice.agents.list()).toEqual([]);
    await expect(alice.agents.show(gateway.systemId)).rejects.toHaveStatus(404);
    await expect(alice.agents.update(gateway.systemId, { description: 'mine' })).rejects.toHaveStatus(404);
    await expect(alice.agents.delete(gateway.systemId)).rejects.toHaveStatus(404);
    expect(await cloud.southbound.find('Chassis_Private', { name: gateway.systemId })).toMatchObject({
      external_ids: {},
    });
    expect(await alice.availabilityZones.list({ resource: 'network' })).toEqual([
      { name: 'east', resource: 'network', state: 'available' },
    ]);
  });

  it('lists the zones of gateways and of DHCP agents', async () => {
    expect(await followPages('availability_zones', { limit: 1, fields: ['name', 'resource'] })).toEqual([
      { name: 'east', resource: 'network' },
      { name: 'east', resource: 'router' },
      { name: 'west', resource: 'router' },
    ]);
  });
});

describe('an OVN agent', () => {
  it('keeps its description in Southbound', async () => {
    const description = 'rack "4", row é';

    expect(await agents.update(gateway.systemId, { description, admin_state_up: true })).toMatchObject({ description });

    const { external_ids } = await cloud.southbound.find('Chassis_Private', { name: gateway.systemId });
    expect(external_ids).toEqual({ 'neutron:description': description });
    expect((await agents.update(gateway.systemId, { description: null })).description).toBe('');
  });

  it('cannot be disabled', async () => {
    await expect(agents.update(gateway.systemId, { admin_state_up: false })).rejects.toFailWith(400, 'BadRequest');
  });

  it('takes its chassis along when it is deleted', async () => {
    await cloud.sbctl(
      'chassis-add',
      'Old-Node',
      'geneve',
      '127.0.0.9',
      '--',
      'create',
      'Chassis_Private',
      'name=Old-Node',
    );
    await eventually(() => agents.show('Old-Node'));

    await agents.delete('Old-Node');

    await expect(agents.show('Old-Node')).rejects.toFailWith(404, 'AgentNotFound');
    await expect(agents.delete('Old-Node')).rejects.toFailWith(404, 'AgentNotFound');
    expect(await cloud.southbound.rows('Chassis', { name: 'Old-Node' })).toEqual([]);
    expect(await cloud.southbound.rows('Chassis_Private', { name: 'Old-Node' })).toEqual([]);
  });
});

describe('an agent that reports over RPC', () => {
  it('is registered by its first report', () => {
    expect(firstReport).toBe('new');
    expect(dhcp).toMatchObject({
      ...DHCP,
      alive: true,
      description: null,
      configurations: { networks: 3 },
      created_at: TIME,
      started_at: TIME,
    });
  });

  it('dies in silence, and is told when it has revived', async () => {
    expect(await report(DHCP)).toBe('alive');
    await cloud.sql('UPDATE agents SET heartbeat_timestamp = heartbeat_timestamp - INTERVAL 76 SECOND');
    expect(await report(DHCP, new Date(Date.now() - 3_600_000))).toBeNull();
    expect(await agents.list({ alive: false })).toMatchObject([{ id: dhcp.id }]);

    expect(await report(DHCP)).toBe('revived');

    expect((await agents.show(dhcp)).alive).toBe(true);
  });

  it('stays disabled through its reports, and its zone with it', async () => {
    await agents.update(dhcp, { admin_state_up: false, description: 'draining' });
    await report(DHCP);

    expect(await agents.show(dhcp)).toMatchObject({ admin_state_up: false, description: 'draining' });
    expect(await admin.availabilityZones.list({ state: 'unavailable' })).toMatchObject([
      { name: 'east', resource: 'network' },
    ]);
  });

  it('is registered once by reports that race', async () => {
    const statuses = await Promise.all([1, 2, 3, 4].map(() => report({ ...DHCP, host: 'dhcp2' })));

    expect(statuses.sort()).toEqual(['alive', 'alive', 'alive', 'new']);
  });

  it('is told what is wrong with a report', async () => {
    await expect(report({ ...DHCP, host: 7 })).rejects.toThrow('agent_state.agent_state.host must be a string');
  });
});

it('maps a segment to the hosts that reach its physical network', async () => {
  const segment = randomUUID();
  await cloud.sql(
    "INSERT INTO standardattributes (id, resource_type) VALUES (901, 'networks'), (902, 'networksegments')",
  );
  await cloud.sql('INSERT INTO networks (id, standard_attr_id) VALUES (?, 901)', segment);
  await cloud.sql(
    "INSERT INTO networksegments (id, network_id, network_type, physical_network, standard_attr_id) VALUES (?, ?, 'flat', 'storage', 902)",
    segment,
    segment,
  );
  const hosts = async () =>
    (await cloud.sql('SELECT host FROM segmenthostmappings ORDER BY host')).map(({ host }) => host);

  await gateway.configure({ 'ovn-bridge-mappings': 'public:br-public,storage:br-storage' });
  await eventually(async () => expect(await hosts()).toEqual(['gateway1']));

  const sriov = { agent_type: 'NIC Switch agent', binary: 'neutron-sriov-nic-agent', host: 'sriov1', topic: 'N/A' };
  await report({ ...sriov, configurations: { device_mappings: { storage: ['eth2'] } } });
  expect(await hosts()).toEqual(['gateway1', 'sriov1']);

  await gateway.configure({ 'ovn-bridge-mappings': 'public:br-public' });
  await eventually(async () => expect(await hosts()).toEqual(['sriov1']));

  await agents.delete((await agents.list({ host: 'sriov1' }))[0]);
  expect(await hosts()).toEqual([]);
});
