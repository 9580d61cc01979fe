import { addressVersion, canonicalAddress, Cidr } from '@deuteron/ip';
import { intOneOf, Invalid, object, quoted, refine, text, type Type } from '@deuteron/platform/rest';
import { isMACAddress } from 'class-validator';

export function ipVersion(): Type<4 | 6> {
  return intOneOf(4, 6);
}

/** In its canonical spelling, so that equal addresses are equal text. */
export function ipAddress(): Type<string> {
  return {
    ...refine(text(), (value) => {
      if (addressVersion(value) === undefined) throw new Invalid(`is not a valid IP address: ${quoted(value)}`);
      return canonicalAddress(value);
    }),
    fromQuery: (value) => (addressVersion(value) === undefined ? value : canonicalAddress(value)),
  };
}

/** An address and a prefix length, with the address in its canonical spelling. Host bits are kept. */
export function cidr(): Type<string> {
  return refine(text(), (value) => {
    const block = Cidr.tryParse(value);
    const [address = '', length] = value.split('/');
    if (!block || length === undefined)
      throw new Invalid(`is not a valid IP subnet such as 192.0.2.0/24: ${quoted(value)}`);
    return `${canonicalAddress(address)}/${block.prefixLength}`;
  });
}

/** In lower case with colons, however it was written. */
export function macAddress(): Type<string> {
  return refine(text(), (value) => {
    const digits = value.replaceAll(/[:.-]/g, '').toLowerCase();
    if (!isMACAddress(digits, { no_separators: true, eui: '48' }) || /^(0+|f+)$/.test(digits)) {
      throw new Invalid(`is not a valid MAC address: ${quoted(value)}`);
    }
    return digits.replaceAll(/..(?!$)/g, '$&:');
  });
}

export function hostRoute(): Type<{ destination: string; nexthop: string }> {
  const network = refine(cidr(), (value) => {
    const block = Cidr.parse(value).toString();
    if (block !== value) throw new Invalid(`has host bits set: use ${block}`);
    return value;
  });
  return object({ destination: network, nexthop: ipAddress() });
}
