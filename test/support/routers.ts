import type { TestCloud, User } from '@deuteron/testing';

/** A member's network behind a router with a gateway. */
export async function routedProject(cloud: TestCloud, outside: { id: string }, user: User = cloud.member('alice')) {
  const [{ network, subnet }, router] = await Promise.all([
    user.networkWithSubnet({ cidr: '10.0.0.0/24' }),
    user.routers.create({ external_gateway_info: { network_id: outside.id } }),
  ]);
  await attach(user, router, { subnet_id: subnet.id });
  const portAt = (...addresses: string[]) =>
    user.portOn(network, { fixed_ips: addresses.map((ip_address) => ({ ip_address })) });
  const floatingIp = (attributes = {}) => user.floatingIps.create({ floating_network_id: outside.id, ...attributes });
  return { alice: user, network, subnet, router, portAt, floatingIp };
}

export const attach = (user: User, router, body: object) => user.routers.act(router, 'add_router_interface', body);
export const detach = (user: User, router, body: object) => user.routers.act(router, 'remove_router_interface', body);

/** A router's static routes in Northbound, as `prefix via nexthop`. */
export async function staticRoutes(cloud: TestCloud, router) {
  const { static_routes } = await cloud.northbound.routerOf(router);
  const rows = await cloud.northbound.follow('Logical_Router_Static_Route', static_routes);
  return rows.map(({ ip_prefix, nexthop }) => `${ip_prefix} via ${nexthop}`).sort();
}

export async function natRows(cloud: TestCloud, router, type: string) {
  const rows = await cloud.northbound.follow('NAT', (await cloud.northbound.routerOf(router)).nat);
  return rows.filter((row) => row.type === type);
}

/** What a router's load balancers forward, as `protocol from > to`. */
export async function forwarded(cloud: TestCloud, router) {
  const rows = await cloud.northbound.follow('Load_Balancer', (await cloud.northbound.routerOf(router)).load_balancer);
  return rows
    .flatMap(({ protocol, vips }) => Object.entries(vips).map(([from, to]) => `${protocol} ${from} > ${to}`))
    .sort();
}

/** The HTTP statuses of requests that were sent together, with 200 for each success. */
export async function outcomes(requests: Promise<unknown>[]) {
  const results = await Promise.allSettled(requests);
  return results.map((result) => (result.status === 'fulfilled' ? 200 : result.reason.status));
}
