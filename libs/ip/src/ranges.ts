import { ADDRESS_BITS, compareNumbers, type IpVersion } from './address.js';
import { Cidr, type AddressRange } from './cidr.js';

export function countAddresses(ranges: readonly AddressRange[]): bigint {
  return ranges.reduce((total, { first, last }) => total + last - first + 1n, 0n);
}

export function sortRanges<Range extends AddressRange>(ranges: readonly Range[]): Range[] {
  return ranges.toSorted((a, b) => compareNumbers(a.first, b.first));
}

/** The same addresses as the fewest ranges, in order. */
export function mergeRanges(ranges: readonly AddressRange[]): AddressRange[] {
  const merged: { first: bigint; last: bigint }[] = [];
  for (const { first, last } of sortRanges(ranges)) {
    const previous = merged.at(-1);
    if (!previous || first > previous.last + 1n) merged.push({ first, last });
    else if (last > previous.last) previous.last = last;
  }
  return merged;
}

/** The addresses that are in `ranges` and not in `removed`, as the fewest ranges, in order. */
export function subtractRanges(ranges: readonly AddressRange[], removed: readonly AddressRange[]): AddressRange[] {
  const holes = mergeRanges(removed).reverse();
  const left: AddressRange[] = [];
  for (const { first, last } of mergeRanges(ranges)) {
    let next = first;
    for (let hole = holes.at(-1); hole && hole.first <= last; hole = holes.at(-1)) {
      if (hole.first > next) left.push({ first: next, last: hole.first - 1n });
      if (hole.last >= next) next = hole.last + 1n;
      // This hole reaches into the next range.
      if (hole.last > last) break;
      holes.pop();
    }
    if (next <= last) left.push({ first: next, last });
  }
  return left;
}

/** The same addresses as the fewest blocks, in order. */
export function toCidrs(ranges: readonly AddressRange[], version: IpVersion): Cidr[] {
  const blocks: Cidr[] = [];
  for (const { first, last } of mergeRanges(ranges)) {
    for (let next = first; next <= last;) {
      const block = largestBlockAt(next, last, version);
      blocks.push(block);
      next = block.last + 1n;
    }
  }
  return blocks;
}

function largestBlockAt(first: bigint, limit: bigint, version: IpVersion): Cidr {
  const hostBitsOf = (size: bigint): number => size.toString(2).length - 1;
  const aligned = first === 0n ? ADDRESS_BITS[version] : hostBitsOf(first & -first);
  return new Cidr(version, first, ADDRESS_BITS[version] - Math.min(aligned, hostBitsOf(limit - first + 1n)));
}

/** The index of the first of these ranges, which are in order and apart, that does not end before `value`. */
export function firstReaching(ranges: readonly AddressRange[], value: bigint): number {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((ranges[middle]?.last ?? value) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** For many questions about the same ranges: whether another range shares an address with any of them. */
export function overlapsAnyOf(ranges: readonly AddressRange[]): (range: AddressRange) => boolean {
  const merged = mergeRanges(ranges);
  return ({ first, last }) => {
    const next = merged[firstReaching(merged, first)];
    return next !== undefined && next.first <= last;
  };
}
