import type { Context, Revised } from '@deuteron/backends/ovn/engine';
import {
  DefaultRouteOptions,
  DeviceOwner,
  selectFrom,
  storedFlag,
  storedRouteSetting,
  type Flag,
  type SubnetRow,
} from '@deuteron/model';
import { precompiled, sql, STRAIGHT_JOIN, type Session, type Sql, type SqlList } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { childrenBy } from '../common.js';

export interface RouterAddress extends Pick<SubnetRow, 'ip_version' | 'cidr' | 'gateway_ip' | 'ipv6_address_mode'> {
  readonly ip_address: string;
  readonly subnet_id: string;
}

export interface RouterPort {
  readonly id: string;
  readonly router_id: string;
  readonly revision_number: number;
  readonly mac_address: string;
  readonly is_gateway: Flag;
  readonly network_id: string;
  readonly mtu: number;
  /** Set where the network is a single flat or VLAN segment. */
  readonly physical_network: string | null;
  readonly addresses: readonly RouterAddress[];
}

export interface RouterState extends Revised {
  readonly name: string | null;
  readonly admin_state_up: Flag;
  readonly is_served: Flag;
  readonly gw_port_id: string | null;
  readonly enable_snat: boolean;
  readonly availability_zone_hints: string | null;
  readonly enable_default_route_ecmp: Flag;
  readonly enable_default_route_bfd: Flag;
  readonly gateways: readonly RouterPort[];
  readonly interfaces: readonly RouterPort[];
  readonly routes: readonly { destination: string; nexthop: string }[];
}

/** Holds for a row of `routers` unless its flavor hands it to some other back end. */
export const IS_OVN_ROUTER = sql<Flag>`(routers.flavor_id IS NULL OR EXISTS (
  SELECT 1 FROM providerresourceassociations WHERE resource_id = routers.id AND provider_name = 'ovn'))`;

const routersQuery = precompiled((ids: SqlList<string>, ecmp: Sql<Flag>, bfd: Sql<Flag>) =>
  selectFrom('routers')
    .innerJoin('standardattributes', 'standardattributes.id', 'routers.standard_attr_id')
    .leftJoin('router_extra_attributes', 'router_extra_attributes.router_id', 'routers.id')
    .select([
      'routers.id',
      'name',
      storedFlag('routers', 'admin_state_up').as('admin_state_up'),
      'gw_port_id',
      'enable_snat',
      'standard_attr_id',
      'revision_number',
      'availability_zone_hints',
      ecmp.as('enable_default_route_ecmp'),
      bfd.as('enable_default_route_bfd'),
      IS_OVN_ROUTER.as('is_served'),
    ])
    .where('routers.id', 'in', ids),
);

const portsQuery = precompiled((routerIds: SqlList<string>) =>
  selectFrom('routerports')
    .modifyFront(STRAIGHT_JOIN)
    .innerJoin('ports', 'ports.id', 'routerports.port_id')
    .innerJoin('standardattributes', 'standardattributes.id', 'ports.standard_attr_id')
    .innerJoin('networks', 'networks.id', 'ports.network_id')
    .select((eb) => [
      'ports.id',
      'router_id',
      'revision_number',
      'mac_address',
      'network_id',
      'mtu',
      eb('device_owner', '=', DeviceOwner.routerGateway).$castTo<Flag>().as('is_gateway'),
      eb
        .selectFrom('networksegments as segment')
        .select(sql<string | null>`IF(COUNT(*) = 1, MAX(segment.physical_network), NULL)`.as('physical_network'))
        .whereRef('segment.network_id', '=', 'ports.network_id')
        .where('segment.is_dynamic', '=', false)
        .as('physical_network'),
    ])
    .where('router_id', 'in', routerIds)
    .orderBy('router_id')
    .orderBy('port_id'),
);

const addressesQuery = precompiled((routerIds: SqlList<string>) =>
  selectFrom('routerports')
    .modifyFront(STRAIGHT_JOIN)
    .innerJoin('ipallocations', 'ipallocations.port_id', 'routerports.port_id')
    .innerJoin('subnets', 'subnets.id', 'ipallocations.subnet_id')
    .select(['routerports.port_id', 'ip_address', 'subnet_id', 'ip_version', 'cidr', 'gateway_ip', 'ipv6_address_mode'])
    .where('router_id', 'in', routerIds)
    .orderBy('ip_address')
    .orderBy('subnet_id'),
);

const routesQuery = precompiled((routerIds: SqlList<string>) =>
  selectFrom('routerroutes').select(['router_id', 'destination', 'nexthop']).where('router_id', 'in', routerIds),
);

export async function loadRouters(
  session: Session,
  ids: readonly string[],
  { config }: Context,
): Promise<RouterState[]> {
  const setting = (name: keyof DefaultRouteOptions) =>
    storedRouteSetting('router_extra_attributes', name, config.get(DefaultRouteOptions));
  const { routers, ports, addresses, routes } = await allNamed({
    routers: session.rows(routersQuery(ids, setting('enable_default_route_ecmp'), setting('enable_default_route_bfd'))),
    ports: session.rows(portsQuery(ids)),
    addresses: session.rows(addressesQuery(ids)),
    routes: session.rows(routesQuery(ids)),
  });
  const addressesOf = childrenBy(addresses, ({ port_id }) => port_id);
  const portsOf = childrenBy(
    ports.map((port) => ({ ...port, addresses: addressesOf(port.id) })),
    ({ router_id }) => router_id,
  );
  const routesOf = childrenBy(routes, ({ router_id }) => router_id);
  return routers.map((router) => ({
    ...router,
    gateways: portsOf(router.id).filter(({ is_gateway }) => is_gateway),
    interfaces: portsOf(router.id).filter(({ is_gateway }) => !is_gateway),
    routes: routesOf(router.id),
  }));
}
