/** How a router reaches the outside: default routes with their BFD sessions, extra routes, and SNAT. */
import { Kind, Rows, type Context, type Draft } from '@deuteron/backends/ovn/engine';
import { Cidr } from '@deuteron/ip';
import { selectFrom } from '@deuteron/model';
import { ExternalId, idInRouterPortName, routerPortName } from '@deuteron/ovn-schema';
import type { Session } from '@deuteron/platform/database';
import { isUuid } from '@deuteron/platform/ovsdb';
import { RouterOptions } from '../options.js';
import { loadRouters, type RouterPort, type RouterState } from './load.js';
import { isGatewayRow, hasNoExternalIds, routerNats, routerRoutes } from './rows.js';

const DEFAULT_ROUTE_V4 = '0.0.0.0/0';
const DEFAULT_ROUTE_V6 = '::/0';

export const defaultRoute = new Rows('Logical_Router_Static_Route', {
  nested: isGatewayRow,
  heldBy: [routerRoutes],
  identifiedBy: ['ip_prefix', 'nexthop', 'output_port'],
  columns: ['bfd'],
  mapKeys: { external_ids: [ExternalId.isExternalGateway, ExternalId.isStaticRoute, ExternalId.subnetId] },
});

/** Neutron 2024.1 did not mark its routes, so only SQL can tell them from an operator's. */
const unmarkedRoute = new Rows('Logical_Router_Static_Route', {
  nested: (row) => hasNoExternalIds(row) && !row.route_table && row.policy !== 'src-ip' && !row.output_port,
  heldBy: [routerRoutes],
  identifiedBy: ['ip_prefix', 'nexthop'],
});

export const extraRoute = new Rows('Logical_Router_Static_Route', {
  nested: (row) => row.external_ids[ExternalId.isStaticRoute] === 'true' && !isGatewayRow(row),
  heldBy: [routerRoutes],
  identifiedBy: ['ip_prefix', 'nexthop'],
  mapKeys: { external_ids: [ExternalId.isStaticRoute] },
  adopts: unmarkedRoute,
  reads: ['route_table', 'policy'],
});

export const sourceNat = new Rows('NAT', {
  nested: (row) => row.type === 'snat' && hasNoExternalIds(row),
  heldBy: [routerNats],
  identifiedBy: ['logical_ip', 'external_ip'],
  columns: ['type'],
});

export const bfdSession = new Rows('BFD', {
  owner: (row) => {
    const portId = idInRouterPortName(row.logical_port) ?? '';
    return isUuid(portId) && hasNoExternalIds(row) ? portId : undefined;
  },
  identifiedBy: ['dst_ip'],
  columns: ['logical_port'],
});

/**
 * Without ECMP, only the first gateway carries default routes, and one of the user's own through another next hop takes
 * their place. OVN would otherwise share the traffic between the two.
 */
function nextHopsOf({ id, addresses }: RouterPort, router: RouterState) {
  if (id !== router.gw_port_id && !router.enable_default_route_ecmp) return [];
  const bySubnet = new Map(addresses.map((address) => [address.subnet_id, address]));
  return [...bySubnet.values()].flatMap(({ gateway_ip: nexthop, subnet_id, ip_version, cidr }) => {
    const ip_prefix = ip_version === 4 ? DEFAULT_ROUTE_V4 : DEFAULT_ROUTE_V6;
    const own = router.routes.filter(({ destination }) => destination === ip_prefix);
    const isReplaced =
      !router.enable_default_route_ecmp && own.length > 0 && own.every((route) => route.nexthop !== nexthop);
    return nexthop && !isReplaced ? [{ nexthop, subnet_id, ip_prefix, isInSubnet: Cidr.parse(cidr).has(nexthop) }] : [];
  });
}

function defaultRoutesOf(gateway: RouterPort, router: RouterState): Draft[] {
  return nextHopsOf(gateway, router).map(({ ip_prefix, nexthop, subnet_id, isInSubnet }) => {
    const output_port = routerPortName(gateway.id);
    const external_ids = {
      [ExternalId.isExternalGateway]: 'true',
      [ExternalId.isStaticRoute]: 'true',
      [ExternalId.subnetId]: subnet_id,
    };
    return defaultRoute.row(
      {
        ip_prefix,
        nexthop,
        external_ids,
        // Without a port, OVN drops a route whose next hop is on none of its subnets, and sends a link-local one anywhere.
        ...(!isInSubnet && { output_port }),
        ...(router.enable_default_route_bfd ? { output_port, bfd: bfdSession.ref(gateway.id, nexthop) } : {}),
      },
      routerRoutes.of(router.id),
    );
  });
}

export function routesOf(router: RouterState): Draft[] {
  const external_ids = { [ExternalId.isStaticRoute]: 'true' };
  return [
    ...router.gateways.flatMap((gateway) => defaultRoutesOf(gateway, router)),
    ...router.routes.map(({ destination, nexthop }) =>
      extraRoute.row({ ip_prefix: destination, nexthop, external_ids }, routerRoutes.of(router.id)),
    ),
  ];
}

export function sourceNatsOf(router: RouterState, { config }: Context): Draft[] {
  if (!router.enable_snat) return [];
  const ipv4Of = (ports: readonly RouterPort[]) =>
    ports.flatMap(({ addresses }) => addresses.filter(({ ip_version }) => ip_version === 4));
  const sources = config.get(RouterOptions).ovn_router_indirect_snat
    ? [DEFAULT_ROUTE_V4]
    : [...new Set(ipv4Of(router.interfaces).map(({ cidr }) => cidr))];
  return ipv4Of(router.gateways).flatMap(({ ip_address }) =>
    sources.map((logical_ip) =>
      sourceNat.row({ type: 'snat', logical_ip, external_ip: ip_address }, routerNats.of(router.id)),
    ),
  );
}

interface BfdGateway {
  readonly id: string;
  readonly peers: readonly string[];
}

async function loadBfdGateways(session: Session, portIds: readonly string[], context: Context): Promise<BfdGateway[]> {
  const owners = await session.rows(
    selectFrom('routerports').distinct().select('router_id').where('port_id', 'in', portIds),
  );
  const routerIds = owners.map(({ router_id }) => router_id);
  const routers = routerIds.length > 0 ? await loadRouters(session, routerIds, context) : [];
  return routers.flatMap((router) =>
    router.gateways.map((gateway) => ({
      id: gateway.id,
      peers: router.enable_default_route_bfd ? nextHopsOf(gateway, router).map(({ nexthop }) => nexthop) : [],
    })),
  );
}

/** Keyed by gateway port, which is all that a BFD row names. It has no source: it is translated for the routes that refer to it. */
export const gatewayBfd = new Kind<BfdGateway>({
  name: 'gateway_bfd',
  owns: [bfdSession],
  load: loadBfdGateways,
  desired: ({ id, peers }) => peers.map((dst_ip) => bfdSession.row({ logical_port: routerPortName(id), dst_ip })),
});
