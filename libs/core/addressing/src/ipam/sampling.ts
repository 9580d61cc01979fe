import { countAddresses, type AddressRange } from '@deuteron/ip';

function addressAt(pools: readonly AddressRange[], offset: number): bigint {
  let rest = BigInt(offset);
  for (const { first, last } of pools) {
    if (first + rest <= last) return first + rest;
    rest -= last - first + 1n;
  }
  throw new RangeError(`the pools hold no more than ${offset} addresses`);
}

/** Up to `count` different addresses at random, from the first `window` addresses of the pools. */
export function randomAddresses(pools: readonly AddressRange[], count: number, window = 2 ** 32): bigint[] {
  const size = Math.min(Number(countAddresses(pools)), window);
  const offsets = new Set<number>();
  while (offsets.size < Math.min(count, size)) offsets.add(Math.floor(Math.random() * size));
  return Array.from(offsets, (offset) => addressAt(pools, offset));
}

export function firstAddresses(pools: readonly AddressRange[], count: number): bigint[] {
  const length = Math.min(Number(countAddresses(pools)), count);
  return Array.from({ length }, (_, offset) => addressAt(pools, offset));
}
