import { countAddresses, firstReaching, type AddressRange } from '@deuteron/ip';

/** Numbers the pools' addresses from 0, and returns the address at an offset. */
function addressesIn(pools: readonly AddressRange[]): (offset: number) => bigint {
  let total = 0n;
  const offsets = pools.map(({ first, last }) => ({
    first: total,
    last: (total += last - first + 1n) - 1n,
    start: first,
  }));
  return (offset) => {
    const pool = offsets[firstReaching(offsets, BigInt(offset))];
    if (!pool) throw new RangeError(`the pools hold no more than ${offset} addresses`);
    return pool.start + BigInt(offset) - pool.first;
  };
}

/** Up to `count` different addresses at random, from the first `window` addresses of the pools. */
export function randomAddresses(pools: readonly AddressRange[], count: number, window = 2 ** 32): bigint[] {
  const size = Math.min(Number(countAddresses(pools)), window);
  const offsets = new Set<number>();
  while (offsets.size < Math.min(count, size)) offsets.add(Math.floor(Math.random() * size));
  return Array.from(offsets, addressesIn(pools));
}

export function firstAddresses(pools: readonly AddressRange[], count: number): bigint[] {
  const length = Math.min(Number(countAddresses(pools)), count);
  const addressAt = addressesIn(pools);
  return Array.from({ length }, (_, offset) => addressAt(offset));
}
