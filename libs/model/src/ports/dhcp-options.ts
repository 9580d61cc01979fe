/** Which of a port's own DHCP options OVN knows, and what their values may be. */
import { addressVersion, Cidr } from '@deuteron/ip';

export interface ExtraDhcpOption {
  readonly opt_name: string;
  readonly opt_value: string;
  readonly ip_version: number;
}

/** By OVN's name, the names and numbers that the API accepts, as dnsmasq spells them. */
const SPELLINGS = {
  4: {
    netmask: 'netmask 1',
    router: 'router 3',
    dns_server: 'dns-server 6',
    log_server: 'log-server 7',
    lpr_server: 'lpr-server 9',
    domain_name: 'domain-name 15',
    swap_server: 'swap-server 16',
    ip_forward_enable: 'ip-forward-enable 19',
    policy_filter: 'policy-filter 21',
    default_ttl: 'default-ttl 23',
    mtu: 'mtu 26',
    router_discovery: 'router-discovery 31',
    router_solicitation: 'router-solicitation 32',
    arp_cache_timeout: 'arp-timeout 35',
    ethernet_encap: 'ethernet-encap 36',
    tcp_ttl: 'tcp-ttl 37',
    tcp_keepalive_interval: 'tcp-keepalive 38',
    nis_server: 'nis-server 41',
    ntp_server: 'ntp-server 42',
    lease_time: 'lease-time 51',
    server_id: 'server-id 54',
    T1: 'T1 58',
    T2: 'T2 59',
    tftp_server: 'tftp-server 66',
    bootfile_name: 'bootfile-name 67',
    bootfile_name_alt: 'bootfile-name-alt',
    domain_search_list: 'domain-search 119',
    classless_static_route: 'classless-static-route 121',
    tftp_server_address: 'tftp-server-address 150',
    path_prefix: 'path-prefix 210',
    ms_classless_static_route: 'ms-classless-static-route 249',
    wpad: 'wpad 252',
    next_server: 'server-ip-address 255',
  },
  6: {
    server_id: 'server-id 2',
    ia_addr: 'ia-addr 5',
    dns_server: 'dns-server 23',
    domain_search: 'domain-search 24',
    bootfile_name: 'bootfile-name 59',
  },
};

/** Ironic gives one boot file for clients that already run iPXE, and another for those that must first load it. */
const IRONIC_SPELLINGS = {
  4: { bootfile_name: 'tag:ipxe,bootfile-name tag:ipxe,67', bootfile_name_alt: 'tag:!ipxe,bootfile-name tag:!ipxe,67' },
  6: {
    bootfile_name: 'tag:ipxe6,bootfile-name tag:ipxe6,59',
    bootfile_name_alt: 'tag:!ipxe6,bootfile-name tag:!ipxe6,59',
  },
};

const TEXTS = [
  'domain_name',
  'domain_search',
  'domain_search_list',
  'bootfile_name',
  'bootfile_name_alt',
  'path_prefix',
  'wpad',
  'tftp_server',
];

/** The width of each option that is a number. */
const BITS: Partial<Record<string, number>> = {
  ip_forward_enable: 1,
  router_discovery: 1,
  ethernet_encap: 1,
  default_ttl: 8,
  tcp_ttl: 8,
  mtu: 16,
  arp_cache_timeout: 32,
  tcp_keepalive_interval: 32,
  lease_time: 32,
  T1: 32,
  T2: 32,
};

interface Syntax {
  /** For an error message. */
  readonly expected: string;
  readonly fits: (items: readonly string[]) => boolean;
}

function ovnNameIn(spellings: Record<string, string>, apiName: string): string | undefined {
  return Object.keys(spellings).find((name) => spellings[name]?.split(' ').includes(apiName));
}

/** OVN's name for the option, if it has the option. */
export function dhcpNameOf(
  { opt_name, ip_version }: Omit<ExtraDhcpOption, 'opt_value'>,
  isBareMetal = false,
): string | undefined {
  const version = ip_version === 6 ? 6 : 4;
  return (
    ovnNameIn(SPELLINGS[version], opt_name) ??
    (isBareMetal ? ovnNameIn(IRONIC_SPELLINGS[version], opt_name) : undefined)
  );
}

export function isDhcpText(name: string): boolean {
  return TEXTS.includes(name);
}

/** For an option that is not text. */
export function dhcpSyntaxOf(name: string, version: number): Syntax {
  const bits = BITS[name];
  const one = (fits: (item: string) => boolean) => (items: readonly string[]) =>
    items.length === 1 && items.every(fits);
  if (bits !== undefined)
    return {
      expected: `a number from 0 to ${2 ** bits - 1}`,
      fits: one((item) => /^(0|[1-9]\d*|0x[\da-f]+)$/i.test(item) && Number(item) < 2 ** bits),
    };
  if (name === 'server_id' && version === 6)
    return { expected: 'a MAC address', fits: one((item) => /^[\da-f]{2}(:[\da-f]{2}){5}$/i.test(item)) };
  if (name.endsWith('classless_static_route'))
    return {
      expected: 'pairs of an IPv4 destination and a next hop, such as 10.9.0.0/24,10.0.0.3',
      fits: (items) =>
        items.length % 2 === 0 &&
        items.every((item, index) => (index % 2 === 0 ? Cidr.tryParse(item)?.version : addressVersion(item)) === 4),
    };
  return {
    expected: `IPv${version} addresses with commas between them`,
    fits: (items) => items.every((item) => addressVersion(item) === version),
  };
}

/**
 * The numbers or addresses in a value, which may have OVN's braces or dnsmasq's brackets around IPv6 addresses. None for
 * a blank value, and nothing for one that does not fit the option.
 */
export function dhcpItemsOf(name: string, { opt_value, ip_version }: ExtraDhcpOption): string[] | undefined {
  if (opt_value.trim() === '') return [];
  const items = opt_value
    .trim()
    .replace(/^\{(.*)\}$/s, '$1')
    .split(',')
    .map((item) => item.trim().replace(/^\[(.*)\]$/, '$1'));
  if (!dhcpSyntaxOf(name, ip_version).fits(items)) return undefined;
  // OVN cannot read a destination with host bits.
  return items.map((item) => (item.includes('/') ? Cidr.parse(item).toString() : item));
}
