import type { Context, Draft, Ref } from '@deuteron/backends/ovn/engine';
import { DhcpOptions } from '../options.js';
import { routingOf } from '../subnets/dhcp-options.js';
import { dhcpValuesOf, portDhcp, servesDhcp, subnetDhcp } from '../subnets/subnet.js';
import { disablesDhcp, isRoutingOption, overridesOf } from './dhcp-values.js';
import type { PortState } from './load.js';

export interface PortDhcp {
  readonly ref: Ref | null;
  /** The row that `ref` points at, if it is the port's own. */
  readonly rows: readonly Draft[];
}

const NO_DHCP: PortDhcp = { ref: null, rows: [] };

export function dhcpOf(port: PortState, version: 4 | 6, context: Context): PortDhcp {
  const isBareMetal = port.vnic_type === 'baremetal';
  const options = port.dhcp_options.filter(({ ip_version }) => ip_version === version);
  if (/^(network|neutron):/.test(port.device_owner) || options.some(disablesDhcp)) return NO_DHCP;
  if (isBareMetal && context.config.get(DhcpOptions).disable_ovn_dhcp_for_baremetal_ports) return NO_DHCP;

  // A port has one row for each version, and only a stateful subnet's can give it an address.
  const served = port.fixed_ips.filter((ip) => ip.ip_version === version && servesDhcp(ip));
  const chosen = served.find(({ ipv6_address_mode }) => ipv6_address_mode !== 'dhcpv6-stateless') ?? served[0];
  if (!chosen) return NO_DHCP;

  const shared: PortDhcp = { ref: subnetDhcp.ref(chosen.subnet_id), rows: [] };
  const subnet = port.subnets.find(({ id }) => id === chosen.subnet_id);
  if (!subnet) return shared;
  const { cidr, options: subnetOptions, external_ids } = dhcpValuesOf(subnet, context);
  const routing = version === 4 ? routingOf(subnet, context.config, options) : {};
  const overrides = overridesOf(options, isBareMetal);
  if (!options.some(isRoutingOption) && Object.keys(overrides).length === 0) return shared;
  const row = portDhcp.row({
    cidr,
    options: { ...subnetOptions, ...routing, ...overrides },
    external_ids: { ...external_ids, port_id: port.id },
  });
  return { ref: portDhcp.ref(port.id, cidr), rows: [row] };
}
