/** How a subnet's block divides into its gateway and its allocation pools. */
import {
  ADDRESS_BITS,
  rangesOverlap,
  sortRanges,
  subtractRanges,
  toAddress,
  toNumber,
  versionOf,
  type AddressRange,
  type Cidr,
} from '@deuteron/ip';
import { InvalidInput } from '@deuteron/platform/rest';
import {
  GatewayConflictWithAllocationPools,
  InvalidAllocationPool,
  IpamValueInvalid,
  OutOfBoundsAllocationPool,
  OverlappingAllocationPools,
} from './errors.js';
import type { AllocationPool } from './subnet.resource.js';

function spelled({ start, end }: AllocationPool): string {
  return `${start}-${end}`;
}

export function withRange(pool: AllocationPool): AllocationPool & AddressRange {
  return { ...pool, first: toNumber(pool.start), last: toNumber(pool.end) };
}

/** The addresses that hosts may have: not the network's or the broadcast one, where the block can spare them. */
function hostRange({ version, prefixLength, first, last, size }: Cidr): AddressRange {
  if (size === 1n || (version === 4 && prefixLength === 31)) return { first, last };
  return { first: first + 1n, last: version === 4 ? last - 1n : last };
}

function canBeGateway(block: Cidr, value: bigint): boolean {
  return block.version === 6 || (value !== block.first && value !== block.last);
}

/** As in Neutron, an IPv6 subnet with a given `cidr` uses its first address, and any other subnet its second. */
export function defaultGateway(block: Cidr, cidrGiven: boolean): string {
  const value = block.version === 6 && cidrGiven ? block.first : block.first + 1n;
  if (!canBeGateway(block, value) || value >> BigInt(ADDRESS_BITS[block.version]) > 0n)
    throw new IpamValueInvalid(`${block.toString()} has no address to spare for a gateway: set gateway_ip to null.`);
  return toAddress(value, block.version);
}

/** A gateway may lie outside the subnet. */
export function checkGateway(block: Cidr, gateway: string): void {
  if (!canBeGateway(block, toNumber(gateway)))
    throw new InvalidInput(`Invalid input for gateway_ip: ${gateway} is the subnet's network or broadcast address.`);
}

export function defaultPools(block: Cidr, gateway: string | null): AllocationPool[] {
  const reserved = gateway === null || block.size === 1n ? [] : [withRange({ start: gateway, end: gateway })];
  return subtractRanges([hostRange(block)], reserved).map(({ first, last }) => ({
    start: toAddress(first, block.version),
    end: toAddress(last, block.version),
  }));
}

export function checkPools(block: Cidr, pools: readonly AllocationPool[]): void {
  const hosts = hostRange(block);
  let previous: (AllocationPool & AddressRange) | undefined;
  for (const pool of sortRanges(pools.map(withRange))) {
    if ([pool.start, pool.end].some((end) => versionOf(end) !== block.version) || pool.first > pool.last)
      throw new InvalidAllocationPool(spelled(pool), block.version);
    if (pool.first < hosts.first || pool.last > hosts.last)
      throw new OutOfBoundsAllocationPool(spelled(pool), block.toString());
    if (previous && rangesOverlap(previous, pool))
      throw new OverlappingAllocationPools(spelled(previous), spelled(pool));
    previous = pool;
  }
}

export function checkGatewayOutside(pools: readonly AllocationPool[], gateway: string | null): void {
  if (gateway === null) return;
  const address = withRange({ start: gateway, end: gateway });
  const pool = pools.find((each) => rangesOverlap(withRange(each), address));
  if (pool) throw new GatewayConflictWithAllocationPools(gateway, spelled(pool));
}
