import { eventually, startCloud } from '@deuteron/testing';
import { chassisOrders, natOf, routedProject } from './topology.ts';

// The chassis are rows in Southbound, which is all that scheduling sees of them.
const cloud = await startCloud({
  chassis: [],
  services: ['api-gateway', 'ovn-translator', 'agent-liveness'],
  config: {
    deuteron: { chassis_grace_period: 1 },
    quotas: { quota_router: -1 },
    ovn: { enable_distributed_floating_ip: false, ovn_router_indirect_snat: false },
  },
});
const admin = cloud.admin();
let lastAddress = 0;

function addChassis(name: string, physnet = 'public', zone = 'nova') {
  const settings = [
    `ovn-cms-options="enable-chassis-as-gw,availability-zones=${zone}"`,
    `ovn-bridge-mappings="${physnet}:br-ex"`,
  ];
  return cloud.sbctl(
    ...['chassis-add', name, 'geneve', `127.0.1.${++lastAddress}`],
    ...['--', 'set', 'Chassis', name, ...settings.map((setting) => `other_config:${setting}`)],
  );
}

const unhosted = () => cloud.service('ovn-translator').metric('deuteron_unhosted_gateways');
const routerOn = (network, attributes = {}) =>
  admin.routers.create({ external_gateway_info: { network_id: network.id }, ...attributes });
const countOf = (names: string[]) =>
  Object.fromEntries(
    Array.from(
      Map.groupBy(names, (name) => name),
      ([name, all]) => [name, all.length],
    ),
  );

it('counts a gateway as unhosted until a chassis reaches its physical network', async () => {
  await addChassis('edge', 'elsewhere');
  const router = await routerOn((await cloud.externalNetwork()).network);
  expect(await unhosted()).toBe(1);

  await cloud.sbctl('set', 'Chassis', 'edge', 'other_config:ovn-bridge-mappings="public:br-ex"');

  await eventually(async () => expect(await chassisOrders(cloud)).toEqual({ [router.id]: ['edge'] }));
  expect(await unhosted()).toBe(0);
  await admin.routers.delete(router);
  await cloud.sbctl('chassis-del', 'edge');
});

it('shares 60 routers among three chassis, and moves only those whose chassis stays away', async () => {
  for (const name of ['a', 'b', 'c']) await addChassis(name);
  const { network } = await cloud.externalNetwork();
  const routers = [];
  while (routers.length < 60) routers.push(...(await Promise.all(Array.from({ length: 6 }, () => routerOn(network)))));
  const before = await chassisOrders(cloud);
  const atRank = (orders, rank) => countOf(routers.map(({ id }) => orders[id][rank]));
  for (const rank of [0, 1, 2]) expect(atRank(before, rank)).toEqual({ a: 20, b: 20, c: 20 });

  await cloud.sbctl('chassis-del', 'c');

  const without = Object.fromEntries(routers.map(({ id }) => [id, before[id].filter((name) => name !== 'c')]));
  await eventually(async () => expect(await chassisOrders(cloud)).toEqual(without));
  expect(atRank(without, 0)).toEqual({ a: 30, b: 30 });
  expect(await unhosted()).toBe(0);

  await addChassis('d');

  const withNewcomer = Object.fromEntries(routers.map(({ id }) => [id, [...without[id], 'd']]));
  await eventually(async () => expect(await chassisOrders(cloud)).toEqual(withNewcomer));
  const next = await routerOn(network);
  expect((await chassisOrders(cloud))[next.id][0]).toBe('d');
});

it("stays within a router's zones", async () => {
  await addChassis('far', 'public', 'east');
  const { network } = await cloud.externalNetwork();

  const router = await eventually(() => routerOn(network, { availability_zone_hints: ['east'] }));

  expect(router.availability_zones).toEqual(['east']);
  await eventually(async () => expect((await chassisOrders(cloud))[router.id]).toEqual(['far']));
});

it('can keep floating IPs on the gateway chassis, and SNAT to attached subnets', async () => {
  const { alice, inside, router, floatingIpOn } = await routedProject(cloud);
  const server = await alice.portOn(inside.network);

  const floatingIp = await floatingIpOn(server);

  expect(await natOf(cloud, floatingIp)).toMatchObject({
    logical_port: server.id,
    external_mac: null,
    gateway_port: null,
  });
  const rows = await cloud.northbound.follow('NAT', (await cloud.northbound.routerOf(router)).nat);
  expect(rows.filter(({ type }) => type === 'snat')).toMatchObject([{ logical_ip: '10.0.0.0/24' }]);
});
