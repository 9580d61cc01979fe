import { childrenOf, Listing } from '@deuteron/core/resources';
import {
  RouterRouteRow,
  RouterRow,
  storedFlag,
  storedRouteSetting,
  storedZoneHints,
  type DefaultRouteOptions,
  type Flag,
} from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import { wants, type Query } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import type { RouterBackend } from '../router-backend.js';
import { fixedIpsOf, gatewaysOf } from './router-ports.js';
import type { Router } from './router.resource.js';

interface Joined {
  admin_state_up: Flag;
  ha: Flag;
  enable_default_route_ecmp: Flag;
  enable_default_route_bfd: Flag;
  availability_zone_hints: string | null;
  qos_policy_id: string | null;
  qos_network_policy_id: string | null;
}

const listingFor = (defaults: DefaultRouteOptions) =>
  new Listing<RouterRow, Joined>({
    entity: RouterRow,
    joins: sql`
    LEFT JOIN router_extra_attributes extra ON extra.router_id = t.id
    LEFT JOIN qos_router_gw_policy_bindings qos ON qos.router_id = t.id
    LEFT JOIN ports gateway ON gateway.id = t.gw_port_id
    LEFT JOIN qos_network_policy_bindings network_qos ON network_qos.network_id = gateway.network_id`,
    columns: () => ({
      admin_state_up: storedFlag('t', 'admin_state_up'),
      ha: storedFlag('extra', 'ha'),
      enable_default_route_ecmp: storedRouteSetting('extra', 'enable_default_route_ecmp', defaults),
      enable_default_route_bfd: storedRouteSetting('extra', 'enable_default_route_bfd', defaults),
      availability_zone_hints: sql`extra.availability_zone_hints`,
      qos_policy_id: sql`qos.policy_id`,
      qos_network_policy_id: sql`network_qos.policy_id`,
    }),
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
