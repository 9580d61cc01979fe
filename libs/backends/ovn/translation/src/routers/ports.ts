import type { Context, Draft, Ref } from '@deuteron/backends/ovn/engine';
import { ExternalId, routerName, routerPortName, switchName } from '@deuteron/ovn-schema';
import { revisionExternalId } from '../common.js';
import type { GatewayScheduling } from '../gateways/scheduling.js';
import { DhcpOptions, GatewayOptions } from '../options.js';
import type { RouterPort, RouterState } from './load.js';
import { routerPort, routerPorts } from './rows.js';

type Options = Partial<Record<string, string>>;

const METADATA_ROUTE = 'MEDIUM-fe80::a9fe:a9fe/128';

function advertisementsOf({ addresses, is_gateway, mtu }: RouterPort, { config }: Context): Options {
  const mode = addresses.find(({ ipv6_address_mode }) => ipv6_address_mode)?.ipv6_address_mode;
  if (!mode) return {};
  return {
    address_mode: mode.replace('-', '_'),
    // A project's router must not offer itself to the hosts of an external network.
    send_periodic: String(!is_gateway),
    mtu: String(mtu),
    route_info: config.get(DhcpOptions).ovn_metadata_enabled ? METADATA_ROUTE : undefined,
  };
}

/** What a router's interfaces decide together. */
interface Routing {
  readonly onEachHost: boolean;
  readonly isBridged: boolean;
  readonly lowestMtu: number;
}

/**
 * Traffic of provider networks should not enter a tunnel, whose MTU is lower. It can be routed on each host only when every
 * interface is on such a network, and is otherwise routed on the gateway's chassis.
 */
function routingOf({ interfaces }: RouterState, { config }: Context): Routing {
  const onEachHost =
    config.get(GatewayOptions).enable_distributed_floating_ip &&
    interfaces.every(({ physical_network }) => physical_network);
  return {
    onEachHost,
    isBridged: onEachHost && interfaces.length > 0,
    lowestMtu: Math.min(...new Set(interfaces.map(({ mtu }) => mtu))),
  };
}

function optionsOf(port: RouterPort, { onEachHost, isBridged, lowestMtu }: Routing): Options {
  const options = { 'reside-on-redirect-chassis': port.physical_network ? String(!onEachHost) : undefined };
  if (!port.is_gateway) return options;
  return {
    ...options,
    gateway_mtu: String(Math.min(port.mtu, lowestMtu)),
    'redirect-type': isBridged ? 'bridged' : undefined,
  };
}

function routerPortOf(port: RouterPort, routing: Routing, context: Context, group?: Ref): Draft {
  const values = {
    name: routerPortName(port.id),
    mac: port.mac_address,
    networks: port.addresses.map(({ ip_address, cidr }) => ip_address + cidr.slice(cidr.indexOf('/'))),
    ha_chassis_group: group,
    ipv6_ra_configs: advertisementsOf(port, context),
    options: optionsOf(port, routing),
    external_ids: {
      [ExternalId.subnetIds]: port.addresses.map(({ subnet_id }) => subnet_id).join(' '),
      [ExternalId.networkName]: switchName(port.network_id),
      [ExternalId.isExternalGateway]: port.is_gateway ? 'True' : 'False',
      [ExternalId.routerName]: routerName(port.router_id),
      ...revisionExternalId(port),
    },
  };
  return routerPort.row(values, routerPorts.of(port.router_id));
}

export function routerPortsOf(router: RouterState, context: Context, { group, apart }: GatewayScheduling): Draft[] {
  const routing = routingOf(router, context);
  return [
    ...router.interfaces.map((port) => routerPortOf(port, routing, context)),
    ...router.gateways.map((port) =>
      routerPortOf(port, routing, context, apart?.includes(routerPortName(port.id)) ? undefined : group),
    ),
  ];
}
