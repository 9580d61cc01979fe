import type { Context, Revised } from '@deuteron/backends/ovn/engine';
import {
  DefaultRouteOptions,
  DeviceOwner,
  storedFlag,
  storedRouteSetting,
  type Flag,
  type SubnetRow,
} from '@deuteron/model';
import { identifier, sql, type Session } from '@deuteron/platform/database';
import { childrenBy, joinRevision } from '../common.js';

export interface RouterAddress extends Pick<SubnetRow, 'ip_version' | 'cidr' | 'gateway_ip' | 'ipv6_address_mode'> {
  readonly ip_address: string;
  readonly subnet_id: string;
}

export interface RouterPort {
  readonly id: string;
  readonly router_id: string;
  readonly revision_number: number;
  readonly mac_address: string;
  readonly is_gateway: 0 | 1;
  readonly network_id: string;
  readonly mtu: number;
  /** Set where the network is a single flat or VLAN segment. */
  readonly physical_network: string | null;
  readonly addresses: readonly RouterAddress[];
}

export interface RouterState extends Revised {
  readonly name: string | null;
  readonly admin_state_up: Flag;
  readonly is_served: 0 | 1;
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
export const IS_SERVED = sql`(routers.flavor_id IS NULL OR EXISTS (
  SELECT 1 FROM providerresourceassociations WHERE resource_id = routers.id AND provider_name = 'ovn'))`;

export async function loadRouters(
  session: Session,
  ids: readonly string[],
  { config }: Context,
): Promise<RouterState[]> {
  const setting = (name: keyof DefaultRouteOptions) =>
    sql`${storedRouteSetting('router_extra_attributes', name, config.get(DefaultRouteOptions))} AS ${identifier(name)}`;
  const [routers, ports, addresses, routes] = await Promise.all([
    session.rows<Omit<RouterState, 'gateways' | 'interfaces' | 'routes'>>(sql`
      SELECT routers.id, name, ${storedFlag('routers', 'admin_state_up')} AS admin_state_up, gw_port_id, enable_snat,
        standard_attr_id, revision_number, availability_zone_hints, ${setting('enable_default_route_ecmp')},
        ${setting('enable_default_route_bfd')}, ${IS_SERVED} AS is_served
      FROM routers ${joinRevision('routers')} LEFT JOIN router_extra_attributes ON router_id = routers.id
      WHERE routers.id IN (${ids})`),
    session.rows<Omit<RouterPort, 'addresses'>>(sql`
      SELECT STRAIGHT_JOIN ports.id, router_id, revision_number, mac_address, network_id, mtu,
        device_owner = ${DeviceOwner.routerGateway} AS is_gateway,
        (SELECT IF(COUNT(*) = 1, MAX(physical_network), NULL) FROM networksegments segment
          WHERE segment.network_id = ports.network_id AND NOT is_dynamic) AS physical_network
      FROM routerports JOIN ports ON ports.id = port_id ${joinRevision('ports')} JOIN networks ON networks.id = network_id
      WHERE router_id IN (${ids}) ORDER BY router_id, port_id`),
    session.rows<RouterAddress & { port_id: string }>(sql`
      SELECT STRAIGHT_JOIN routerports.port_id, ip_address, subnet_id, ip_version, cidr, gateway_ip, ipv6_address_mode
      FROM routerports JOIN ipallocations ON ipallocations.port_id = routerports.port_id JOIN subnets ON subnets.id = subnet_id
      WHERE router_id IN (${ids}) ORDER BY ip_address, subnet_id`),
    session.rows<{ router_id: string; destination: string; nexthop: string }>(sql`
      SELECT router_id, destination, nexthop FROM routerroutes WHERE router_id IN (${ids})`),
  ]);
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
