import { ADDRESS_BITS, Cidr, countAddresses, subtractRanges, toCidrs, type IpVersion } from '@deuteron/ip';
import type { SubnetPoolRow, SubnetRow } from '@deuteron/model';
import {
  IllegalSubnetPoolPrefixBounds,
  MaxPrefixSubnetAllocationError,
  MinPrefixSubnetAllocationError,
  PrefixVersionMismatch,
  SubnetAllocationError,
  SubnetPoolQuotaExceeded,
} from './errors.js';
import type { SubnetPool } from './subnet-pool.resource.js';

type Bounds = Pick<SubnetPoolRow, 'min_prefixlen' | 'default_prefixlen' | 'max_prefixlen'>;
type Taken = Pick<SubnetRow, 'cidr' | 'project_id'>;

const DEFAULT_MIN_PREFIXLEN = { 4: 8, 6: 64 };
const QUOTA_UNITS = { 4: { size: 1n, name: 'addresses' }, 6: { size: 1n << 64n, name: '/64 subnets' } };

export function blocksOf(rows: readonly { cidr: string }[]): Cidr[] {
  return rows.map(({ cidr }) => Cidr.parse(cidr));
}

/** The same addresses as the fewest prefixes, in order. */
export function compact(prefixes: readonly string[], version: IpVersion): Cidr[] {
  const blocks = prefixes.map((prefix) => Cidr.parse(prefix));
  const mismatch = blocks.find((block) => block.version !== version);
  if (mismatch) throw new PrefixVersionMismatch(mismatch.toString(), version);
  return toCidrs(blocks, version);
}

export function boundsOf(pool: SubnetPool): Bounds {
  return {
    min_prefixlen: Number(pool.min_prefixlen),
    default_prefixlen: Number(pool.default_prefixlen),
    max_prefixlen: Number(pool.max_prefixlen),
  };
}

/** Fills in the prefix lengths that are not given, and checks that they are in order. */
export function settleBounds(given: Partial<Bounds>, version: IpVersion): Bounds {
  const {
    min_prefixlen = DEFAULT_MIN_PREFIXLEN[version],
    default_prefixlen = min_prefixlen,
    max_prefixlen = ADDRESS_BITS[version],
  } = given;
  if (min_prefixlen > default_prefixlen || default_prefixlen > max_prefixlen || max_prefixlen > ADDRESS_BITS[version]) {
    throw new IllegalSubnetPoolPrefixBounds(
      `min_prefixlen (${min_prefixlen}), default_prefixlen (${default_prefixlen}) and max_prefixlen ` +
        `(${max_prefixlen}) must be in rising order, and at most ${ADDRESS_BITS[version]}.`,
    );
  }
  return { min_prefixlen, default_prefixlen, max_prefixlen };
}

function requireAllowedSize(pool: SubnetPool, length: number, own: readonly Taken[]): void {
  const { min_prefixlen, max_prefixlen } = boundsOf(pool);
  if (length > max_prefixlen) throw new MaxPrefixSubnetAllocationError(length, max_prefixlen);
  if (length < min_prefixlen) throw new MinPrefixSubnetAllocationError(length, min_prefixlen);
  const unit = QUOTA_UNITS[pool.ip_version];
  const needed = countAddresses([...blocksOf(own), new Cidr(pool.ip_version, 0n, length)]);
  if (pool.default_quota && needed > BigInt(pool.default_quota) * unit.size)
    throw new SubnetPoolQuotaExceeded(pool.id, `${pool.default_quota} ${unit.name}`);
}

/** The block that a project asks for, or one of the length that it asks for, cut from the smallest gap that fits. */
export function carve(pool: SubnetPool, taken: readonly Taken[], projectId: string, wanted: Cidr | number): Cidr {
  const length = typeof wanted === 'number' ? wanted : wanted.prefixLength;
  const own = taken.filter(({ project_id }) => project_id?.toLowerCase() === projectId.toLowerCase());
  requireAllowedSize(pool, length, own);

  const gaps = toCidrs(subtractRanges(compact(pool.prefixes, pool.ip_version), blocksOf(taken)), pool.ip_version);
  if (typeof wanted !== 'number') {
    if (gaps.some((gap) => gap.covers(wanted))) return wanted;
    throw new SubnetAllocationError(`${wanted.toString()} is outside subnet pool ${pool.id}, or is in use already.`);
  }
  const [gap] = gaps.filter((each) => each.prefixLength <= length).sort((a, b) => b.prefixLength - a.prefixLength);
  if (!gap) throw new SubnetAllocationError(`Subnet pool ${pool.id} has no room for a /${length}: add a prefix to it.`);
  return new Cidr(pool.ip_version, gap.first, length);
}
