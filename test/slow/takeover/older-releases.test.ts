import { eventually, run, startCloud } from '@deuteron/testing';
import { dumpOf } from '../../support/dumps.ts';
import { startTrial } from '../../support/trial.ts';

const isGateway = ({ device_owner }) => device_owner === 'network:router_gateway';

/** The dump's cloud as Neutron left it, with its servers' ports plugged. */
async function cloudOf({ sql, northbound, listed }) {
  const cloud = await startCloud({
    sqlDump: sql,
    services: [],
    chassis: ['compute1', 'compute2', 'compute3'],
    config: { ml2_type_geneve: { vni_ranges: '1:30' }, ml2_type_vxlan: { vni_ranges: undefined } },
  });
  const operations = ['OVN_Northbound', { op: 'delete', table: 'NB_Global', where: [] }, ...northbound];
  const reply = await run('ovsdb-client', ['transact', cloud.ovn.northbound.remote, JSON.stringify(operations)]);
  expect(reply).not.toContain('"error"');
  const servers = listed.ports.filter(({ device_owner }) => device_owner === 'compute:nova');
  await Promise.all(servers.map((port) => cloud.plug(port, port['binding:host_id'])));
  await eventually(async () => {
    for (const port of servers) expect(await cloud.northbound.portOf(port)).toMatchObject({ up: true });
    for (const port of servers) expect(await cloud.southbound.bindingOf(port)).toMatchObject({ up: true });
  });
  return cloud;
}

/**
 * For each hosted gateway port, the chassis that OVN may put it on, the first choice first. These chassis exchange no BFD
 * packets, so none claims such a gateway.
 */
async function choicesOf({ northbound }) {
  const tables = ['Logical_Router_Port', 'HA_Chassis_Group', 'HA_Chassis', 'Gateway_Chassis'];
  const [ports, groups, ...members] = await Promise.all(tables.map((table) => northbound.rows(table)));
  const choices = ports.flatMap(({ name, gateway_chassis, ha_chassis_group }) => {
    const uuids = groups.find(({ _uuid }) => _uuid === ha_chassis_group)?.ha_chassis ?? gateway_chassis;
    const rows = members.flat().filter(({ _uuid }) => uuids.includes(_uuid));
    return rows.length > 0 ? [[name, rows.sort((a, b) => b.priority - a.priority).map((row) => row.chassis_name)]] : [];
  });
  return Object.fromEntries(choices);
}

/** These change by themselves, or are not shown of a rule inside its group. */
const UNCOMPARED = ['revision_number', 'updated_at', 'standard_attr_id', 'belongs_to_default_sg'];

/** Puts lists in one order. */
function comparable(value) {
  if (Array.isArray(value)) return value.map(comparable).sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
  if (typeof value !== 'object' || value === null || value.asymmetricMatch) return value;
  const entries = Object.entries(value).filter(([key]) => !UNCOMPARED.includes(key));
  return Object.fromEntries(entries.map(([key, each]) => [key, comparable(each)]));
}
const sortKey = (value) => value.id ?? value.subnet_id ?? value.network_id ?? value.ip_address ?? JSON.stringify(value);

/** A trial reads the older schema as it is. */
async function expectTrialToList(cloud, listed) {
  await using trial = await startTrial(cloud);
  const token = cloud.keystone.issue({
    name: 'admin',
    userId: 'admin',
    projectId: 'admin',
    roles: ['admin', 'reader'],
  });
  const idsOf = (objects) => objects.map(({ id }) => id).sort();
  for (const [path, objects] of Object.entries(listed)) {
    const reply = await fetch(`${trial.url}/v2.0/${path}`, { headers: { 'x-auth-token': token } });
    expect(idsOf(Object.values(await reply.json())[0])).toEqual(idsOf(objects));
  }
}

it.each(['2024.1', '2026.1'])(
  'takes over a cloud that Neutron %s built',
  async (release) => {
    const dump = dumpOf(release);
    await using cloud = await cloudOf(dump);
    const { northbound } = cloud;
    const named = (path, name) => dump.listed[path].find((object) => object.name === name);
    const router = named('routers', 'router-0');
    await cloud.nbctl('lr-route-add', `neutron-${router.id}`, '172.17.0.0/24', '10.0.0.8');
    const choices = await choicesOf(cloud);
    expect(Object.keys(choices)).toHaveLength(8);

    const { code, stdout } = await cloud.deuteron('check');
    expect({ code, stdout }).toMatchObject({ code: 0, stdout: expect.stringContaining(`It is at Neutron ${release}`) });
    expect(stdout).toMatch(/IKE policy \S+ "stock"/);
    expect(stdout).toMatch(/^For 8 objects: Routers will apply SNAT .* ovn_router_indirect_snat = false\.$/m);
    expect(stdout.includes('Until now they allow every address')).toBe(release === '2024.1');
    expect(stdout).not.toMatch(/^ {2}(orphan|fail)/m);

    expect(stdout).toMatch(/^(ok|warning) +Gateways/m);
    expect(stdout).not.toMatch(/- router \S+ from (?!no chassis)/);
    await expectTrialToList(cloud, dump.listed);

    expect(await cloud.deuteron('db', 'upgrade', '--rewrite-weak-vpn-policies')).toMatchObject({ code: 0 });
    const services = ['api-gateway', 'ovn-translator', 'port-status', 'agent-liveness'];
    await Promise.all(services.map((app) => cloud.addService(app)));
    const admin = cloud.user({ name: 'operator', roles: ['admin', 'member', 'reader'], projectId: router.project_id });

    // Before the plan is applied, the hosts of a router can be read and changed.
    const { routers } = await admin.send('GET', `agents/${Object.values(choices)[0][0]}/l3-routers`);
    expect(routers.length).toBeGreaterThanOrEqual(7);
    const { agents } = await admin.send('GET', `routers/${router.id}/l3-agents`);
    const last = agents.find(({ ha_chassis_priority }) => ha_chassis_priority === 1);
    await admin.send('PUT', `agents/${last.id}/l3-routers/${router.id}`, { body: { ha_chassis_priority: 0 } });

    expect(await cloud.deuteron('ovn', 'sync', '--apply')).toMatchObject({ code: 0 });
    await cloud.nbctl('--wait=hv', 'sync');
    await cloud.settled('ovn');

    // Two gateways of one router that are on the same chassis come to share their standbys too.
    const twins = dump.listed.ports.filter((port) => port.device_id === named('routers', 'router-2').id);
    const sameHosts = twins.map(({ id }) => [
      `lrp-${id}`,
      [choices[`lrp-${id}`][0], expect.any(String), expect.any(String)],
    ]);
    expect(await choicesOf(cloud)).toEqual({ ...choices, ...Object.fromEntries(sameHosts) });
    const routes = await northbound.follow(
      'Logical_Router_Static_Route',
      (await northbound.routerOf(router)).static_routes,
    );
    expect(
      routes
        .flatMap(({ ip_prefix, external_ids }) => (ip_prefix.startsWith('172') ? [[ip_prefix, external_ids]] : []))
        .sort(),
    ).toEqual([
      ['172.16.0.0/24', { 'neutron:is_static_route': 'true' }],
      ['172.17.0.0/24', {}],
    ]);
    // Neutron had found no chassis for the gateway on the tunnelled network, and kept "trusted" as it was given.
    const { id: tunnelled } = named('routers', 'tunnelled');
    const unhosted = dump.listed.ports.find((port) => port.device_id === tunnelled && isGateway(port));
    Object.assign(unhosted, { status: 'ACTIVE', 'binding:host_id': expect.stringMatching(/^compute/) });
    named('ports', 'vf')['binding:profile'] = { trusted: true };
    await cloud.untilStatus(unhosted, 'ACTIVE');
    for (const [path, objects] of Object.entries(dump.listed))
      expect(comparable(await admin.collection(path).list())).toMatchObject(comparable(objects));
    expect(cloud.nova.events).toEqual([]);
    await cloud.boot(await admin.portOn(named('networks', 'shop')));
  },
  120_000,
);
