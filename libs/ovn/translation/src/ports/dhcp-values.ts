/**
 * A port's own DHCP options. ovn-northd pastes each value into the actions of a logical flow, so a user's text is only
 * ever passed on as a quoted string or as a list of numbers and addresses.
 */
import { Cidr } from '@deuteron/ip';
import { listOf, type Announcements } from '../subnets/announcements.js';
import type { ExtraDhcpOption } from './load.js';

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
const ROUTES = 'classless_static_route';
const NUMBER_OR_MAC = /^(\d+|0x[\da-f]+|[\da-f]{2}(:[\da-f]{2}){5})$/i;

function ovnNameIn(spellings: Record<string, string>, apiName: string): string | undefined {
  return Object.keys(spellings).find((name) => spellings[name]?.split(' ').includes(apiName));
}

/** OVN's strings are JSON's. Text that is already one is taken as it is. */
function quoted(text: string): string {
  return /^"([^"\\\p{Cc}]|\\["\\])*"$/u.test(text) ? text : JSON.stringify(text);
}

function itemsOf(text: string): string[] | undefined {
  const items = text
    .trim()
    .replace(/^\{(.*)\}$/s, '$1')
    .split(',')
    .map((item) => item.trim());
  return items.every((item) => NUMBER_OR_MAC.test(item) || Cidr.tryParse(item)) ? items : undefined;
}

/** Nothing for a value that OVN could not read, which would cost the port all of its DHCP. */
export function renderValue(name: string, text: string, subnetValue: string | undefined): string | undefined {
  if (TEXTS.includes(name)) return quoted(text);
  const items = itemsOf(text);
  if (!items) return undefined;
  const written = text
    .trim()
    .replace(/^\{|\}$/g, '')
    .replaceAll(/\s+/g, ' ');
  if (name === ROUTES) return listOf(subnetValue ? [subnetValue.slice(1, -1), written] : [written]);
  return items.length > 1 || text.includes('{') ? listOf([written]) : written;
}

export function disablesDhcp({ opt_name, opt_value }: ExtraDhcpOption): boolean {
  return opt_name === 'dhcp_disabled' && opt_value.toLowerCase() === 'true';
}

/** What replaces the subnet's announcements. Routes add to the subnet's, and options that OVN lacks are left out. */
export function overridesOf(
  options: readonly ExtraDhcpOption[],
  subnet: Announcements,
  isBareMetal: boolean,
): Record<string, string> {
  const overrides: Record<string, string> = {};
  for (const { opt_name, opt_value, ip_version } of options) {
    const version = ip_version === 6 ? 6 : 4;
    const name =
      ovnNameIn(SPELLINGS[version], opt_name) ??
      (isBareMetal ? ovnNameIn(IRONIC_SPELLINGS[version], opt_name) : undefined);
    const value = name && renderValue(name, opt_value, subnet[name]);
    if (name && value) overrides[name] = value;
  }
  return overrides;
}
