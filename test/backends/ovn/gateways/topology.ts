import type { TestCloud } from '@deuteron/testing';

/** A project whose network 10.0.0.0/24 leaves through a router on an external network of its own. */
export async function routedProject(cloud: TestCloud, outsideSubnet: object = {}, outsideNetwork: object = {}) {
  const alice = cloud.member('alice');
  const [outside, inside] = await Promise.all([
    cloud.externalNetwork(outsideSubnet, outsideNetwork),
    alice.networkWithSubnet(),
  ]);
  const router = await alice.routers.create({ external_gateway_info: { network_id: outside.network.id } });
  const { port_id } = await alice.routers.act(router, 'add_router_interface', { subnet_id: inside.subnet.id });
  const [gateway] = await cloud.admin().ports.list({ device_id: router.id, device_owner: 'network:router_gateway' });
  const floatingIpOn = (port?: { id: string }) =>
    alice.floatingIps.create({ floating_network_id: outside.network.id, port_id: port?.id });
  return { alice, outside, inside, router, gateway, interfacePort: { id: port_id }, floatingIpOn };
}

export async function routesOf(cloud: TestCloud, router) {
  const { static_routes } = await cloud.northbound.routerOf(router);
  return cloud.northbound.follow('Logical_Router_Static_Route', static_routes);
}

export function natOf(cloud: TestCloud, floatingIp) {
  return cloud.northbound.find('NAT', { external_ids: { 'neutron:fip_id': floatingIp.id } });
}

/** By the id of each router or network that has a group: the names of its chassis, the highest priority first. */
export async function chassisOrders(cloud: TestCloud): Promise<Record<string, string[]>> {
  const [groups, members] = await Promise.all(
    ['HA_Chassis_Group', 'HA_Chassis'].map((table) => cloud.northbound.rows(table)),
  );
  const orderOf = ({ ha_chassis }) =>
    members
      .filter(({ _uuid }) => ha_chassis.includes(_uuid))
      .sort((a, b) => b.priority - a.priority)
      .map(({ chassis_name }) => chassis_name);
  return Object.fromEntries(groups.map((group) => [group.name.replace('neutron-', ''), orderOf(group)]));
}

export async function repairEverything(cloud: TestCloud): Promise<void> {
  let after;
  do ({ next: after } = await cloud.call('deuteron-translator', 'repair', { scope: 'all', after }));
  while (after !== null);
}
