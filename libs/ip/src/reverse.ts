import { ADDRESS_BITS, toNumber, versionOf } from './address.js';

const REVERSE = {
  4: { bitsPerLabel: 8, radix: 10, root: 'in-addr.arpa' },
  6: { bitsPerLabel: 4, radix: 16, root: 'ip6.arpa' },
} as const;

/** The name of an address's PTR record, or of the zone for its first `prefixLength` bits. It has no final dot. */
export function reverseName(address: string, prefixLength?: number): string {
  const version = versionOf(address);
  const { bitsPerLabel, radix, root } = REVERSE[version];
  const [value, width] = [toNumber(address), ADDRESS_BITS[version]];
  const labels: string[] = [];
  for (let skipped = width - (prefixLength ?? width); skipped < width; skipped += bitsPerLabel)
    labels.push(BigInt.asUintN(bitsPerLabel, value >> BigInt(skipped)).toString(radix));
  return [...labels, root].join('.');
}
