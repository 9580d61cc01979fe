/** The rules on a subnet's own attributes, which need no other object. */
import { Cidr, versionOf, type IpVersion } from '@deuteron/ip';
import { InvalidInput } from '@deuteron/platform/rest';
import { isAutomatic } from '../ipam/address-spaces.js';
import { DNSNameServersExhausted, HostRoutesExhausted } from './errors.js';
import type { SubnetOptions } from './options.js';
import type { NewSubnet, SubnetPatch } from './subnet.resource.js';

type Modes = Pick<NewSubnet, 'ip_version' | 'enable_dhcp' | 'ipv6_ra_mode' | 'ipv6_address_mode'>;

const LONGEST_FOR_DHCP = { 4: 30, 6: 126 };
const LOOPBACK = ['127.0.0.0/8', '::1/128'].map((block) => Cidr.parse(block));
const MULTICAST = ['224.0.0.0/4', 'ff00::/8'].map((block) => Cidr.parse(block));

function refuse(attribute: string, reason: string): never {
  throw new InvalidInput(`Invalid input for ${attribute}: ${reason}.`);
}

function isWithin(blocks: readonly Cidr[], block: Cidr): boolean {
  return blocks.some((each) => each.covers(block));
}

/** The addresses that a create or an update names must be of the subnet's version, and not too many. */
export function checkAddresses(
  version: IpVersion,
  { cidr, gateway_ip, dns_nameservers = [], host_routes = [] }: SubnetPatch & Pick<NewSubnet, 'cidr'>,
  limits: SubnetOptions,
): void {
  if (dns_nameservers.length > limits.max_dns_nameservers)
    throw new DNSNameServersExhausted(limits.max_dns_nameservers);
  if (host_routes.length > limits.max_subnet_host_routes) throw new HostRoutesExhausted(limits.max_subnet_host_routes);
  const named = {
    cidr: [cidr],
    gateway_ip: [gateway_ip],
    dns_nameservers,
    host_routes: host_routes.flatMap(({ destination, nexthop }) => [destination, nexthop]),
  };
  for (const [attribute, values] of Object.entries(named)) {
    const mismatch = values.find((value) => value && versionOf(value) !== version);
    if (mismatch) refuse(attribute, `${mismatch} does not match the ip_version ${version}`);
  }
  const looped = host_routes.find(({ destination }) => isWithin(LOOPBACK, Cidr.parse(destination)));
  if (looped) refuse('host_routes', `${looped.destination} is a loopback block, and cannot be routed`);
}

export function checkModes({ ip_version, enable_dhcp, ipv6_ra_mode, ipv6_address_mode }: Modes): void {
  if (!ipv6_ra_mode && !ipv6_address_mode) return;
  const attribute = ipv6_ra_mode ? 'ipv6_ra_mode' : 'ipv6_address_mode';
  if (ip_version === 4) refuse(attribute, 'it is only for IPv6 subnets');
  if (enable_dhcp === false) refuse('enable_dhcp', `it must be true on a subnet with an ${attribute}`);
  if (ipv6_ra_mode && ipv6_address_mode && ipv6_ra_mode !== ipv6_address_mode)
    refuse(attribute, `it must equal ipv6_address_mode (${ipv6_address_mode}) when both are set`);
}

export function checkBlock(block: Cidr, modes: Modes): void {
  if (block.prefixLength === 0) refuse('cidr', 'its prefix length must not be 0');
  if (block.version === 6 && block.first === 0n) refuse('cidr', "a subnet cannot start at '::'");
  if (isAutomatic(modes) && block.prefixLength !== 64)
    refuse('cidr', `hosts can only derive their own addresses in a /64, not in ${block.toString()}`);
}

export function checkFitForDhcp(block: Cidr): void {
  const unfit = (what: string): never => refuse('cidr', `${block.toString()} ${what}, so enable_dhcp must be false`);
  if (block.prefixLength > LONGEST_FOR_DHCP[block.version]) unfit('is too small for DHCP');
  if (isWithin(MULTICAST, block)) unfit('is a multicast block');
  if (isWithin(LOOPBACK, block)) unfit('is a loopback block');
  if (block.version === 4 && block.first === 0n) unfit('starts at 0.0.0.0');
}
