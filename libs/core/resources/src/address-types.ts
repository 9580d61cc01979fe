import { addressVersion, canonicalAddress, canonicalMac, canonicalPrefix, Cidr } from '@deuteron/ip';
import { intOneOf, Invalid, object, quoted, refine, text, type Type } from '@deuteron/platform/rest';

export function ipVersion(): Type<4 | 6> {
  return intOneOf(4, 6);
}

/** In its canonical spelling, so that equal addresses are equal text. */
export function ipAddress(): Type<string> {
  return refine(text(), (value) => {
    if (addressVersion(value) === undefined) throw new Invalid(`is not a valid IP address: ${quoted(value)}`);
    return canonicalAddress(value);
  });
}

function notASubnet(value: string, errorType?: string): Invalid {
  return new Invalid(`is not a valid IP subnet such as 192.0.2.0/24: ${quoted(value)}`, errorType);
}

/** An address and a prefix length, with the address in its canonical spelling. Host bits are kept. */
export function cidr(): Type<string> {
  return refine(text(), (value) => {
    const prefix = /\/\d+$/.test(value) ? canonicalPrefix(value) : undefined;
    if (prefix === undefined) throw notASubnet(value);
    return prefix;
  });
}

/** The block that an address lies in, given with a prefix length or a netmask. Alone, it is a block of one. */
export function addressBlock(): Type<string> {
  return refine(text(), (value) => {
    const prefix = canonicalPrefix(value);
    if (prefix === undefined) throw notASubnet(value, 'InvalidInput');
    return Cidr.parse(prefix).toString();
  });
}

/** In lower case with colons, however it was written. */
export function macAddress(): Type<string> {
  return refine(text(), (value) => {
    const mac = canonicalMac(value);
    if (mac === undefined || /^([0:]+|[f:]+)$/.test(mac))
      throw new Invalid(`is not a valid MAC address: ${quoted(value)}`);
    return mac;
  });
}

export function hostRoute(): Type<{ destination: string; nexthop: string }> {
  const network = refine(text(), (value) => {
    const prefix = value.includes('/') ? canonicalPrefix(value) : undefined;
    if (prefix === undefined) throw notASubnet(value);
    const block = Cidr.parse(prefix).toString();
    if (block !== prefix) throw new Invalid(`has host bits set: use ${block}`);
    return block;
  });
  return object({ destination: network, nexthop: ipAddress() });
}
