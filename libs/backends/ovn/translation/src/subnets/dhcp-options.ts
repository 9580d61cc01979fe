/** The DHCP options of a subnet, in OVN's names and syntax. */
import { hash } from 'node:crypto';
import { getServers } from 'node:dns';
import { addressVersion } from '@deuteron/ip';
import { dhcpRoutesOf, type ExtraDhcpOption } from '@deuteron/model';
import type { Config } from '@deuteron/platform/runtime';
import { CloudOptions, DhcpOptions } from '../options.js';
import type { SubnetState } from './load.js';

export type DhcpOptionValues = Readonly<Partial<Record<string, string>>>;

const NO_DOMAIN = 'openstacklocal';
/** A subnet's only name server is one of these when it is to have none. */
const UNSPECIFIED = ['0.0.0.0', '::'];
/** Options that follow from the subnet, which the configuration cannot override. */
const RESERVED = {
  4: ['server_id', 'server_mac', 'lease_time', 'mtu', 'router', 'dns_server', 'classless_static_route'],
  6: ['server_id', 'dns_server', 'dhcpv6_stateless'],
};

const SYSTEM_NAMESERVERS = getServers();

export const listOf = (items: readonly string[]): string | undefined =>
  items.length > 0 ? `{${items.join(', ')}}` : undefined;

/** The same for a subnet every time, so that leases survive a rebuild of Northbound. */
function serverMacOf(subnetId: string, config: Config): string {
  const base = config.get(CloudOptions).base_mac.split(':');
  const fixed = base.slice(0, base[3] === '00' ? 3 : 4);
  return [...fixed, ...(hash('sha1', subnetId).match(/../g) ?? [])].slice(0, 6).join(':');
}

function nameserversOf({ nameservers, ip_version }: SubnetState, config: Config): string | undefined {
  const fallbacks = [config.get(DhcpOptions).dns_servers, SYSTEM_NAMESERVERS].map((servers) =>
    servers.filter((server) => addressVersion(server) === ip_version),
  );
  const servers = [nameservers, ...fallbacks].find(({ length }) => length > 0) ?? [];
  return servers.length === 1 && UNSPECIFIED.includes(servers.join()) ? undefined : listOf(servers);
}

function metadataIpOf({ metadata_ip }: SubnetState, config: Config): string | null {
  return config.get(DhcpOptions).ovn_metadata_enabled ? metadata_ip : null;
}

/** The routes of an IPv4 subnet, or of a port on it that has these options of its own. */
export function routingOf(
  subnet: SubnetState,
  config: Config,
  options: readonly ExtraDhcpOption[] = [],
): DhcpOptionValues {
  const { routers, classless } = dhcpRoutesOf({ ...subnet, metadata_ip: metadataIpOf(subnet, config) }, options);
  return {
    router: routers.length > 1 ? listOf(routers) : routers[0],
    classless_static_route: listOf(classless.map(({ destination, nexthop }) => `${destination},${nexthop}`)),
  };
}

/** An empty value withdraws an option. */
function configured(options: Record<string, string>, version: 4 | 6): DhcpOptionValues {
  const allowed = Object.entries(options).filter(([name]) => !RESERVED[version].includes(name));
  return Object.fromEntries(
    allowed.map(([name, value]) => [name, value.includes(';') ? listOf(value.split(';')) : value || undefined]),
  );
}

function version4(subnet: SubnetState, config: Config, current: DhcpOptionValues): DhcpOptionValues {
  const { dhcp_default_lease_time, ovn_dhcp4_global_options } = config.get(DhcpOptions);
  const { dns_domain } = config.get(CloudOptions);
  const serverIp = subnet.gateway_ip ?? metadataIpOf(subnet, config);
  if (!serverIp) return {};
  return {
    server_id: serverIp,
    server_mac: current.server_mac ?? serverMacOf(subnet.id, config),
    lease_time: String(dhcp_default_lease_time),
    mtu: String(subnet.mtu),
    domain_name: dns_domain && dns_domain !== NO_DOMAIN ? JSON.stringify(dns_domain) : undefined,
    dns_server: nameserversOf(subnet, config),
    ...routingOf(subnet, config),
    ...configured(ovn_dhcp4_global_options, 4),
  };
}

function version6(subnet: SubnetState, config: Config, current: DhcpOptionValues): DhcpOptionValues {
  return {
    server_id: current.server_id ?? serverMacOf(subnet.id, config),
    dns_server: nameserversOf(subnet, config),
    dhcpv6_stateless: subnet.ipv6_address_mode === 'dhcpv6-stateless' ? 'true' : undefined,
    ...configured(config.get(DhcpOptions).ovn_dhcp6_global_options, 6),
  };
}

/** Clients renew with the server that gave them their lease, so its identity is kept from `current`. */
export function dhcpOptionsOf(subnet: SubnetState, config: Config, current: DhcpOptionValues = {}): DhcpOptionValues {
  return (subnet.ip_version === 4 ? version4 : version6)(subnet, config, current);
}
