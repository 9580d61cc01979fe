import {
  ADDRESS_BITS,
  addressVersion,
  canonicalAddress,
  toAddress,
  toNumber,
  versionOf,
  type IpVersion,
} from './address.js';

/** Consecutive addresses, both ends included. */
export interface AddressRange {
  readonly first: bigint;
  readonly last: bigint;
}

export function rangesOverlap(a: AddressRange, b: AddressRange): boolean {
  return a.first <= b.last && b.first <= a.last;
}

/** A block of addresses. It prints as its network address and prefix length. */
export class Cidr implements AddressRange {
  readonly first: bigint;
  readonly last: bigint;

  constructor(
    readonly version: IpVersion,
    member: bigint,
    readonly prefixLength: number,
  ) {
    const hostMask = (1n << BigInt(ADDRESS_BITS[version] - prefixLength)) - 1n;
    this.first = member & ~hostMask;
    this.last = member | hostMask;
  }

  /** Host bits are dropped, and a bare address is a block of one. */
  static tryParse(text: string): Cidr | undefined {
    const [, address = '', length] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
    const version = addressVersion(address);
    if (version === undefined) return undefined;
    const prefixLength = Number(length ?? ADDRESS_BITS[version]);
    return prefixLength > ADDRESS_BITS[version] ? undefined : new Cidr(version, toNumber(address), prefixLength);
  }

  /** For text that has been validated or stored. Neutron stores some prefixes with the netmask that they were sent with. */
  static parse(text: string): Cidr {
    const cidr = Cidr.tryParse(text) ?? Cidr.tryParse(canonicalPrefix(text) ?? '');
    if (!cidr) throw new RangeError(`'${text}' is not a CIDR`);
    return cidr;
  }

  get size(): bigint {
    return this.last - this.first + 1n;
  }

  has(address: string): boolean {
    if (versionOf(address) !== this.version) return false;
    const value = toNumber(address);
    return this.first <= value && value <= this.last;
  }

  covers(other: Cidr): boolean {
    return this.version === other.version && this.first <= other.first && other.last <= this.last;
  }

  overlaps(other: Cidr): boolean {
    return this.version === other.version && rangesOverlap(this, other);
  }

  toString(): string {
    return `${toAddress(this.first, this.version)}/${this.prefixLength}`;
  }
}

/** The prefix length of a netmask, or else of a host mask such as 0.0.0.255. */
function lengthOfMask(mask: string, version: IpVersion): number | undefined {
  if (addressVersion(mask) !== version) return undefined;
  const bits = toNumber(mask).toString(2).padStart(ADDRESS_BITS[version], '0');
  return (/^(1*)0*$/.exec(bits) ?? /^(0*)1*$/.exec(bits))?.[1]?.length;
}

/** An address, alone or with a prefix length or a mask, as its canonical spelling and a length. Host bits are kept. */
export function canonicalPrefix(text: string): string | undefined {
  const [address = '', suffix = '', ...surplus] = text.split('/');
  const version = addressVersion(address);
  if (version === undefined || surplus.length > 0) return undefined;
  const length = Cidr.tryParse(text)?.prefixLength ?? lengthOfMask(suffix, version);
  return length === undefined ? undefined : `${canonicalAddress(address)}/${length}`;
}

/** The address that a host with this MAC gives itself in an IPv6 /64. */
export function eui64Address(prefix: Cidr, mac: string): string {
  const digits = mac.replaceAll(':', '');
  const interfaceId = BigInt(`0x${digits.slice(0, 6)}fffe${digits.slice(6)}`) ^ (1n << 57n);
  return toAddress(prefix.first | interfaceId, 6);
}
