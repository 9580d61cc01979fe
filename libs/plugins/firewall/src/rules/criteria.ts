/** What a rule matches: its types, and how it is stored. */
import { canonicalAddress, canonicalPrefix, Cidr } from '@deuteron/ip';
import { anyCase, Invalid, oneOf, quoted, refine, text, type Type } from '@deuteron/platform/rest';
import type { FirewallRuleRow } from '../entities.js';
import { FirewallIpAddressConflict, PortsWithoutProtocol, ProtocolWithoutPorts } from '../errors.js';

export const PROTOCOLS = ['dccp', 'icmp', 'ipv6-icmp', 'sctp', 'tcp', 'udp'];
const LAST_PORT = 65_535;

type End = 'source' | 'destination';
export type Criteria = Record<'protocol' | `${End}_ip_address` | `${End}_port`, string | null> & { ip_version: 4 | 6 };

export function protocol(): Type<string> {
  const named = anyCase(oneOf(...PROTOCOLS));
  return {
    ...named,
    parse(value) {
      try {
        return named.parse(value);
      } catch (error) {
        // Neutron refuses a protocol's number too, but as a value that it could read.
        const isNumber = ['string', 'number'].includes(typeof value) && /^\d+$/.test(String(value));
        throw error instanceof Invalid && !isNumber ? new Invalid(error.message, 'InvalidInput') : error;
      }
    },
  };
}

/** An address stays without a prefix length. */
export function addressOrBlock(): Type<string> {
  return refine(text(), (value) => {
    const prefix = canonicalPrefix(value);
    if (prefix === undefined) throw new Invalid(`is neither an IP address nor a subnet: ${quoted(value)}`);
    return value.includes('/') ? prefix : canonicalAddress(value);
  });
}

/** A port, or `FIRST:LAST`. Port 0 is refused, because Neutron reads a range that starts with it as every port. */
export function portRange(): Type<string> {
  return {
    schema: { type: 'string', pattern: '^\\d+(:\\d+)?$' },
    parse(value) {
      const given = typeof value === 'number' || typeof value === 'string' ? String(value) : '';
      const [min, max] = /^\d+(:\d+)?$/.test(given) ? boundsOf(given) : [];
      if (!min || !max || min > max || max > LAST_PORT)
        throw new Invalid(`must be a port from 1 to ${LAST_PORT}, or a range such as 80:90, not ${quoted(value)}`);
      return given;
    },
  };
}

function boundsOf(range: string | null): [min: number | null, max: number | null] {
  const [min = null, max = min] = range?.split(':').map(Number) ?? [];
  return [min, max];
}

/** Nothing for a rule that matches every port. */
export function portRangeOf(
  rule: Pick<FirewallRuleRow, `${End}_port_range_${'min' | 'max'}`>,
  end: End,
): { min: number; max: number } | undefined {
  const min = rule[`${end}_port_range_min`];
  return min ? { min, max: rule[`${end}_port_range_max`] ?? min } : undefined;
}

export function shownPorts(rule: FirewallRuleRow, end: End): string | null {
  const range = portRangeOf(rule, end);
  if (!range) return null;
  return range.min === range.max ? String(range.min) : `${range.min}:${range.max}`;
}

export function storedPorts({ source_port, destination_port }: Criteria) {
  const [source_port_range_min, source_port_range_max] = boundsOf(source_port);
  const [destination_port_range_min, destination_port_range_max] = boundsOf(destination_port);
  return { source_port_range_min, source_port_range_max, destination_port_range_min, destination_port_range_max };
}

export function checkCriteria(rule: Criteria): void {
  if (rule.source_port !== null || rule.destination_port !== null) {
    if (rule.protocol === null) throw new PortsWithoutProtocol();
    if (!['tcp', 'udp'].includes(rule.protocol)) throw new ProtocolWithoutPorts(rule.protocol);
  }
  for (const address of [rule.source_ip_address, rule.destination_ip_address]) {
    if (address && Cidr.parse(address).version !== rule.ip_version)
      throw new FirewallIpAddressConflict(address, rule.ip_version);
  }
}
