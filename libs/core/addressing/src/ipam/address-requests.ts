import { Cidr, eui64Address } from '@deuteron/ip';
import { ROUTER_INTERFACE_OWNERS } from '@deuteron/model';
import { InvalidInput } from '@deuteron/platform/rest';
import { eligibleSubnets, isAssignable, reaches, requireDeferrable } from './eligibility.js';
import {
  AllocationOnAutoAddressSubnet,
  HostNotCompatibleWithFixedIps,
  InvalidIpForNetwork,
  InvalidIpForSubnet,
} from './errors.js';
import { ROUTER_SIDE_OWNERS, SERVICE_PORT_OWNERS } from './owners.js';
import type {
  AddressedPort,
  AddressSpace,
  FixedIp,
  FixedIpRequest,
  IpAllocationMode,
  PortBefore,
  AddressRequest,
} from './types.js';

export interface Change {
  readonly requests: readonly AddressRequest[];
  readonly dropped: readonly FixedIp[];
}

function autoconfigures(port: AddressedPort, subnet: AddressSpace): boolean {
  return subnet.automatic && !ROUTER_SIDE_OWNERS.includes(port.device_owner);
}

function anyAddress(port: AddressedPort, among: readonly AddressSpace[]): AddressRequest {
  return { among, lowest: SERVICE_PORT_OWNERS.includes(port.device_owner) };
}

function subnetFor(
  port: AddressedPort,
  { subnet_id, ip_address }: FixedIpRequest,
  eligible: readonly AddressSpace[],
): AddressSpace {
  if (eligible.length === 0)
    throw new InvalidInput(`Invalid input for fixed_ips: network ${port.network_id} has no subnet for this port.`);
  if (subnet_id === undefined) {
    if (ip_address === undefined)
      throw new InvalidInput('Invalid input for fixed_ips: each needs a subnet_id or an ip_address.');
    const host = Cidr.parse(ip_address);
    const subnet = eligible.find((each) => each.cidr.covers(host) && isAssignable(each, ip_address, port.device_owner));
    if (!subnet) throw new InvalidIpForNetwork(ip_address);
    return subnet;
  }
  const subnet = eligible.find(({ id }) => id === subnet_id);
  if (!subnet) {
    throw new InvalidInput(
      `Invalid input for fixed_ips: it included invalid subnet ${subnet_id}, which is not on network ` +
        `${port.network_id}, or does not serve this port's device_owner or host.`,
    );
  }
  if (ip_address !== undefined && !isAssignable(subnet, ip_address, port.device_owner))
    throw new InvalidIpForSubnet(ip_address, subnet_id);
  return subnet;
}

/** Nothing for an address that the port gives itself anyway. */
function requested(port: AddressedPort, request: FixedIpRequest, eligible: readonly AddressSpace[]): AddressRequest[] {
  const subnet = subnetFor(port, request, eligible);
  const address = request.ip_address;
  if (address === undefined) return autoconfigures(port, subnet) ? [] : [anyAddress(port, [subnet])];
  if (!subnet.automatic || ROUTER_INTERFACE_OWNERS.includes(port.device_owner)) return [{ subnet, address }];
  if (address !== eui64Address(subnet.cidr, port.mac_address))
    throw new AllocationOnAutoAddressSubnet(address, subnet.id);
  return autoconfigures(port, subnet) ? [] : [{ subnet, address }];
}

export function autoconfigured(port: AddressedPort, subnets: readonly AddressSpace[]): AddressRequest[] {
  return subnets
    .filter((subnet) => autoconfigures(port, subnet))
    .map((subnet) => ({ subnet, address: eui64Address(subnet.cidr, port.mac_address) }));
}

function onePerVersion(port: AddressedPort, eligible: readonly AddressSpace[]): AddressRequest[] {
  const managed = eligible.filter(({ automatic }) => !automatic);
  return [...Map.groupBy(managed, ({ cidr }) => cidr.version).values()].map((among) => anyAddress(port, among));
}

/** What a new port gets from its network's subnets. */
export function requestsOfNewPort(
  port: AddressedPort,
  subnets: readonly AddressSpace[],
): { mode: IpAllocationMode; requests: AddressRequest[] } {
  const eligible = eligibleSubnets(port, subnets);
  const mode = port.fixed_ips?.length === 0 ? 'none' : 'immediate';
  if (eligible.length === 0 && subnets.length > 0 && mode !== 'none') {
    requireDeferrable(port, subnets);
    return { mode: 'deferred', requests: [] };
  }
  const chosen = port.fixed_ips?.flatMap((each) => requested(port, each, eligible)) ?? onePerVersion(port, eligible);
  return { mode, requests: [...chosen, ...autoconfigured(port, eligible)] };
}

/** Pairs requests with the addresses that satisfy them already, exact requests first. */
function match(
  requests: readonly FixedIpRequest[],
  held: readonly FixedIp[],
): { unmet: FixedIpRequest[]; unwanted: FixedIp[] } {
  const unwanted = new Set(held);
  const satisfied = ({ subnet_id, ip_address }: FixedIpRequest): boolean => {
    const found = unwanted
      .values()
      .find((ip) => (ip_address === undefined ? ip.subnet_id === subnet_id : ip.ip_address === ip_address));
    return found !== undefined && unwanted.delete(found);
  };
  const exact = requests.filter((request) => request.ip_address !== undefined && !satisfied(request));
  const open = requests.filter((request) => request.ip_address === undefined && !satisfied(request));
  return { unmet: [...exact, ...open], unwanted: [...unwanted] };
}

/** What changes when a port's `fixed_ips` or MAC address is updated. */
export function changeOfAddresses(
  port: AddressedPort,
  before: Pick<PortBefore, 'fixed_ips' | 'mac_address'>,
  subnets: readonly AddressSpace[],
): Change {
  const prefixOf = (ip: FixedIp): AddressSpace | undefined =>
    subnets.find((subnet) => subnet.id === ip.subnet_id && autoconfigures(port, subnet));
  const { unmet, unwanted } = match(port.fixed_ips ?? before.fixed_ips, before.fixed_ips);
  // A host keeps the address that it gave itself, whatever the request leaves out, until its MAC changes.
  const surplus = unwanted.filter((ip) => !prefixOf(ip));
  const outdated = before.fixed_ips.filter((ip) => port.mac_address !== before.mac_address && prefixOf(ip));
  const remaining = [...new Set(before.fixed_ips).difference(new Set(surplus))];

  const eligible = eligibleSubnets({ ...port, fixed_ips: [...unmet, ...remaining] }, subnets);
  if (eligible.length === 0 && subnets.length > 0 && unmet.length > 0) requireDeferrable(port, subnets);
  const lacking = subnets.filter(
    (subnet) =>
      outdated.some((ip) => ip.subnet_id === subnet.id) ||
      (eligible.includes(subnet) && !remaining.some((ip) => ip.subnet_id === subnet.id)),
  );
  return {
    requests: [...unmet.flatMap((each) => requested(port, each, eligible)), ...autoconfigured(port, lacking)],
    dropped: [...surplus, ...outdated],
  };
}

/** Refuses to put a port on a host that does not reach the segment of its addresses. */
export function requireReachable(
  port: AddressedPort,
  held: readonly FixedIp[],
  subnets: readonly AddressSpace[],
): void {
  const beyond = subnets.filter((subnet) => !reaches(port.host, subnet));
  if (!held.some((ip) => beyond.some(({ id }) => id === ip.subnet_id))) return;
  if (eligibleSubnets(port, subnets).length === 0) requireDeferrable(port, subnets);
  throw new HostNotCompatibleWithFixedIps(port.id);
}
