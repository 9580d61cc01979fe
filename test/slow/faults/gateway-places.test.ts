import { rm } from 'node:fs/promises';
import { eventually, run, startCloud } from '@deuteron/testing';
import { chassisOrders } from '../../backends/ovn/gateways/topology.ts';

const FIVE = [...'abcde'];

// These chassis are rows in Southbound, which is all that scheduling sees of them.
const cloud = await startCloud({
  chassis: [],
  services: ['api-gateway', 'ovn-translator', 'agent-liveness'],
  config: { DEFAULT: { agent_down_time: 3600 }, quotas: { quota_router: -1 } },
});
const [admin, bob] = [cloud.admin(), cloud.member('bob')];
const { network: outside } = await cloud.externalNetwork();
let lastAddress = 0;

function addChassis(name: string, role = 'enable-chassis-as-gw,availability-zones=nova') {
  const settings = [`other_config:ovn-cms-options="${role}"`, 'other_config:ovn-bridge-mappings="public:br-ex"'];
  return cloud.sbctl(
    ...['chassis-add', name, 'geneve', `127.0.1.${++lastAddress}`],
    ...['--', 'set', 'Chassis', name, ...settings],
    ...['--', 'create', 'Chassis_Private', `name=${name}`],
  );
}

const stopChassis = (...names: string[]) =>
  cloud.sbctl(
    ...names.flatMap((name) => ['--', 'chassis-del', name, '--', '--if-exists', 'destroy', 'Chassis_Private', name]),
  );
const routerOn = (network, attributes = {}, user = admin) =>
  user.routers.create({ external_gateway_info: { network_id: network.id }, ...attributes });
const orderOf = async ({ id }) => (await chassisOrders(cloud))[id];
const pinOf = async (router) => (await cloud.northbound.routerOf(router)).options.chassis;
const memberRows = async () =>
  Object.fromEntries(
    (await cloud.northbound.rows('HA_Chassis')).map(({ _uuid, chassis_name, priority }) => [
      _uuid,
      `${chassis_name} ${priority}`,
    ]),
  );
const rebalance = async (...flags: string[]) => {
  const { code, stdout, stderr } = await cloud.deuteron('ovn', 'rebalance', '--json', ...flags);
  if (code !== 0) throw new Error(stdout + stderr);
  return JSON.parse(stdout);
};

/** Another project is served meanwhile, and its new router shows that the translator has seen these chassis. */
async function expectNewRouterOn(names: string[]) {
  const router = await routerOn(outside, {}, bob);
  await eventually(async () => expect((await orderOf(router)).sort()).toEqual(names));
  await bob.routers.delete(router);
}

for (const name of FIVE) await addChassis(name);
await expectNewRouterOn(FIVE);
const routers = [];
while (routers.length < 100) routers.push(...(await Promise.all(Array.from({ length: 10 }, () => routerOn(outside)))));
const tunnelled = await admin.networkWithSubnet({ cidr: '192.0.2.0/24' }, { 'router:external': true });
const pinned = await routerOn(tunnelled.network);
const directNetwork = await admin.networks.create({ availability_zone_hints: ['nova'] });
const directPort = await admin.portOn(directNetwork, { 'binding:vnic_type': 'direct' });

it('keeps all places when Southbound is emptied and five chassis return in turn, also across a failover', async () => {
  const [before, pinnedOrder] = [await memberRows(), await orderOf(pinned)];
  expect(Object.keys(before)).toHaveLength(5 * 102);
  const { southbound } = cloud.servers;

  await southbound.whileKilled(async () => {
    await rm(southbound.file);
    await run('ovsdb-tool', ['create', southbound.file, '/usr/share/ovn/ovn-sb.ovsschema']);
  });
  await eventually(async () =>
    expect(await cloud.service('ovn-translator').metric('deuteron_unhosted_gateways')).toBe(101),
  );

  const back = [];
  for (const name of pinnedOrder.toReversed()) {
    await addChassis(name);
    back.push(name);
    if (back.length === 2) {
      await cloud.addService('ovn-translator');
      await cloud.service('ovn-translator').whileKilled(() => expectNewRouterOn(back.toSorted()));
    }

    await expectNewRouterOn(back.toSorted());
    await eventually(async () => expect(await pinOf(pinned)).toBe(name));
    expect(await memberRows()).toEqual(before);
  }
});

it('lends gateways to another chassis while all of their own are away, and takes them back', async () => {
  const before = await memberRows();
  const { systemId } = await cloud.addChassis('spare');
  const [router] = routers;
  const [gateway] = await admin.ports.list({ device_id: router.id });
  const [order, pin] = [await orderOf(router), await pinOf(pinned)];

  await stopChassis(...FIVE);

  await eventually(async () => {
    expect(await orderOf(router)).toEqual([...order, systemId]);
    expect((await orderOf(directNetwork)).at(-1)).toBe(systemId);
    expect(await pinOf(pinned)).toBe(systemId);
    const { chassis } = await cloud.southbound.find('Port_Binding', { logical_port: `cr-lrp-${gateway.id}` });
    expect(chassis).toBe((await cloud.southbound.find('Chassis', { name: systemId }))._uuid);
  });
  expect(await memberRows()).toMatchObject(before);
  await expectNewRouterOn([systemId]);

  await cloud.chassis('spare').controller.stop();
  await admin.agents.delete(systemId);
  for (const name of FIVE) await addChassis(name);

  await eventually(async () => expect(await memberRows()).toEqual(before));
  await eventually(async () => expect(await pinOf(pinned)).toBe(pin));
});

it("keeps an external port's own group while the gateways serve the port in its place", async () => {
  const role = 'enable-chassis-as-extport-host,availability-zones=nova';
  const groupOfPort = async () => (await cloud.northbound.portOf(directPort)).ha_chassis_group;
  const ofNetwork = await groupOfPort();
  const before = await memberRows();
  await addChassis('dedicated', role);
  await eventually(async () => expect(await groupOfPort()).not.toBe(ofNetwork));
  const own = await groupOfPort();

  await stopChassis('dedicated');
  await eventually(async () => expect(await groupOfPort()).toBe(ofNetwork));
  await addChassis('dedicated', role);
  await eventually(async () => expect(await groupOfPort()).toBe(own));

  await cloud.sbctl('remove', 'Chassis', 'dedicated', 'other_config', 'ovn-cms-options');
  await eventually(async () => expect(await memberRows()).toEqual(before));
});

it('does not wait for a chassis whose agent is deleted, or that is no gateway any more', async () => {
  const before = await chassisOrders(cloud);
  const untilWithout = (...names: string[]) =>
    eventually(async () => {
      const orders = Object.entries(before).map(([id, order]) => [id, order.filter((name) => !names.includes(name))]);
      expect(await chassisOrders(cloud)).toEqual(Object.fromEntries(orders));
    });

  await admin.agents.delete('e');
  await untilWithout('e');

  await stopChassis('d');
  await expectNewRouterOn(['a', 'b', 'c']);
  await untilWithout('e');
  await admin.agents.delete('d');
  await untilWithout('d', 'e');

  await cloud.sbctl('remove', 'Chassis', 'c', 'other_config', 'ovn-cms-options');
  await untilWithout('c', 'd', 'e');
});

it('evens gateways out when an operator asks, and only then', async () => {
  const [chosen, excluding] = routers;
  const pathOf = (name, router) => `agents/${name}/l3-routers/${router.id}`;
  for (const name of ['d', 'e']) await addChassis(name);
  await addChassis('far', 'enable-chassis-as-gw,availability-zones=east');
  await eventually(async () => {
    const orders = await chassisOrders(cloud);
    for (const { id } of [...routers, pinned]) expect(orders[id]).toHaveLength(5);
  });
  await eventually(async () => expect((await admin.agents.show('far')).alive).toBe(true));
  const zoned = await Promise.all([1, 2].map(() => routerOn(outside, { availability_zone_hints: ['east'] })));
  expect(await admin.request('PUT', pathOf('b', chosen), { body: { ha_chassis_priority: 9 } })).toHaveStatus(200);
  expect(await admin.request('DELETE', pathOf('d', excluding))).toHaveStatus(204);
  const before = await chassisOrders(cloud);

  const { stdout } = await cloud.deuteron('ovn', 'rebalance');

  expect(stdout).toMatch(/Chassis +Host +Before +After\n.*\n +d +0 +2[01]\n +e +0 +2[01]\n +far +2 +2[01]\n/s);
  expect(stdout).toMatch(/2 routers cannot move \(pinned.*\nNothing was changed\. --apply moves 59 gateways\.\n$/);
  expect(await chassisOrders(cloud)).toEqual(before);

  const [plan] = await Promise.all([rebalance('--apply'), bob.networkWithSubnet()]);

  const after = await chassisOrders(cloud);
  const all = [...routers, pinned, ...zoned];
  const moved = all.filter(({ id }) => after[id][0] !== before[id][0]);
  expect(moved.map(({ id }) => id).sort()).toEqual(plan.moves.map(({ router_id }) => router_id).sort());
  for (const { name, after: load } of plan.chassis) {
    expect(all.filter(({ id }) => after[id][0] === name)).toHaveLength(load);
    expect([20, 21]).toContain(load);
  }
  for (const { id } of all) expect(after[id].toSorted()).toEqual(before[id].toSorted());
  for (const { id } of [chosen, pinned, ...zoned]) expect(after[id]).toEqual(before[id]);
  expect(await rebalance('--include-pinned')).toMatchObject({ moves: [], staying: [] });
});

it('checks each move against Northbound, and lets a new chassis into a full group', async () => {
  await addChassis('f');
  await eventually(async () => expect(await orderOf(await routerOn(outside))).toContain('f'));
  const before = await chassisOrders(cloud);
  const [, excluding, outdated, full] = routers;
  const move = ({ id }, to, from = before[id][0]) => ({ router_id: id, from, to });
  const moves = [move(excluding, 'd'), move(outdated, 'f', 'c'), move(full, 'f'), move(pinned, 'f')];

  const reply = await cloud.call('deuteron-translator', 'move_gateways', { moves });

  expect(reply).toEqual({ skipped: [excluding.id, outdated.id] });
  const [host, ...standbys] = await orderOf(full);
  expect([host, ...standbys.sort()]).toEqual(['f', ...before[full.id].slice(0, 4).sort()]);
  await eventually(async () => expect(await pinOf(pinned)).toBe('f'));
  expect(await cloud.call('deuteron-translator', 'move_gateways', { moves })).toEqual(reply);
});
