import { childrenOf, Listing } from '@deuteron/core/resources';
import {
  RouterRouteRow,
  RouterRow,
  storedFlag,
  storedRouteSetting,
  storedZoneHints,
  type DefaultRouteOptions,
} from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { wants, type Query } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import type { RouterBackend } from '../router-backend.js';
import { fixedIpsOf, gatewaysOf } from './router-ports.js';
import type { Router } from './router.resource.js';

const listingFor = (defaults: DefaultRouteOptions) =>
  new Listing({
    entity: RouterRow,
    select: (routers) =>
      routers
        .leftJoin('router_extra_attributes as extra', 'extra.router_id', 't.id')
        .leftJoin('qos_router_gw_policy_bindings as qos', 'qos.router_id', 't.id')
        .leftJoin('ports as gateway', 'gateway.id', 't.gw_port_id')
        .leftJoin('qos_network_policy_bindings as network_qos', 'network_qos.network_id', 'gateway.network_id')
        .select([
          storedFlag('t', 'admin_state_up').as('admin_state_up'),
          storedFlag('extra', 'ha').as('ha'),
          storedFlag('extra', 'distributed').as('distributed'),
          storedRouteSetting('extra', 'enable_default_route_ecmp', defaults).as('enable_default_route_ecmp'),
          storedRouteSetting('extra', 'enable_default_route_bfd', defaults).as('enable_default_route_bfd'),
          'extra.availability_zone_hints',
          'qos.policy_id as qos_policy_id',
          'network_qos.policy_id as qos_network_policy_id',
        ]),
  });

export async function readRouters(
  session: Session,
  query: Query,
  backend: RouterBackend,
  defaults: DefaultRouteOptions,
): Promise<Router[]> {
  const rows = await listingFor(defaults).rows(session, query);
  const ids = rows.map(({ id }) => id);
  const withGateway = rows.filter(({ gw_port_id }) => gw_port_id !== null).map(({ id }) => id);
  const { zonesOf, routesOf, routerPorts } = await allNamed({
    zonesOf: backend.zonesOf(session, wants(query, 'availability_zones') ? ids : []),
    routesOf: childrenOf(session, RouterRouteRow, 'router_id', wants(query, 'routes') ? ids : []),
    routerPorts:
      withGateway.length > 0 && wants(query, 'external_gateway_info', 'external_gateways')
        ? gatewaysOf(session, withGateway)
        : [],
  });
  const gatewaysByRouter = Map.groupBy(routerPorts, ({ router_id }) => router_id);

  return rows.map((row) => {
    const { enable_snat, qos_policy_id, qos_network_policy_id } = row;
    const hints = storedZoneHints(row.availability_zone_hints);
    const gateways = (gatewaysByRouter.get(row.id) ?? []).map((routerPort) => ({
      network_id: routerPort.network_id,
      external_fixed_ips: fixedIpsOf(routerPort),
    }));
    const hasPolicy = row.gw_port_id !== null && (qos_policy_id ?? qos_network_policy_id) !== null;
    return {
      ...row,
      admin_state_up: Boolean(row.admin_state_up),
      ha: Boolean(row.ha),
      distributed: Boolean(row.distributed),
      enable_default_route_ecmp: Boolean(row.enable_default_route_ecmp),
      enable_default_route_bfd: Boolean(row.enable_default_route_bfd),
      availability_zone_hints: hints,
      availability_zones: zonesOf(row.id, hints),
      external_gateway_info: gateways[0] ? { ...gateways[0], enable_snat, ...(hasPolicy && { qos_policy_id }) } : null,
      external_gateways: gateways,
      qos_policy_id: hasPolicy ? qos_policy_id : undefined,
      qos_network_policy_id: hasPolicy ? qos_network_policy_id : undefined,
      routes: routesOf(row.id).map(({ destination, nexthop }) => ({ destination, nexthop })),
    };
  });
}
