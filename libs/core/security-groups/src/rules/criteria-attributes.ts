import { canonicalPrefix, PROTOCOL_NUMBERS, protocolNumber } from '@deuteron/ip';
import {
  ApiError,
  int,
  Invalid,
  nullable,
  oneOf,
  quoted,
  refine,
  storedForms,
  text,
  type JsonSchema,
  type Type,
} from '@deuteron/platform/rest';

export const LAST_PORT = 65_535;

const ETHERTYPES = ['IPv4', 'IPv6'] as const;
const NAME_OR_NUMBER: JsonSchema = { oneOf: [{ type: 'string' }, { type: 'integer', minimum: 0, maximum: 255 }] };

function spelling(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value).toLowerCase() : '';
}

/** A name or a number stays what it was, since clients compare the reply with what they sent. */
const protocol: Type<string | null> = {
  schema: NAME_OR_NUMBER,
  // A rule that is made with the older name of ICMPv6 is stored with the present one.
  fromQuery: (text) => (spelling(text) === 'icmpv6' ? ['ipv6-icmp', text] : storedForms(protocol, text)),
  parse(value) {
    const written = spelling(value);
    if (written === 'any') return null;
    const number = protocolNumber(written);
    if (number !== undefined) return PROTOCOL_NUMBERS.has(written) ? written : String(number);
    throw new Invalid(
      `must be a number from 0 to 255, any, or one of ${[...PROTOCOL_NUMBERS.keys()].join(', ')}; not ${quoted(value)}`,
      'SecurityGroupRuleInvalidProtocol',
    );
  },
};

const ethertype: Type<string> = {
  schema: oneOf(...ETHERTYPES).schema,
  parse(value) {
    const known = ETHERTYPES.find((each) => each.toLowerCase() === spelling(value));
    if (known) return known;
    throw new Invalid(`must be IPv4 or IPv6, not ${quoted(value)}`, 'SecurityGroupRuleInvalidEtherType');
  },
};

export function invalidPort(attribute: string, value: unknown): ApiError {
  const message = `Invalid value for port ${quoted(value)}: ${attribute} must be from 1 to ${LAST_PORT}.`;
  return new ApiError(400, 'SecurityGroupInvalidPortValue', message);
}

/** From 0, which is an ICMP type. */
function port(attribute: string): Type<number> {
  return {
    ...int(0, LAST_PORT),
    parse(value) {
      if (/^\d+$/.test(spelling(value)) && Number(value) <= LAST_PORT) return Number(value);
      throw invalidPort(attribute, value);
    },
  };
}

/** Host bits are kept, and a bare address gets its full length. */
const prefix: Type<string | null> = {
  schema: text().schema,
  parse(value) {
    if (value === '') return null;
    const canonical = canonicalPrefix(spelling(value));
    if (!canonical) throw new Invalid(`is not a CIDR such as 192.0.2.0/24: ${quoted(value)}`, 'InvalidCIDR');
    return canonical;
  },
};

/** Not checked for being a UUID: clients expect 404 for any id that names nothing. */
export const reference = refine(text(), (id) => id.toLowerCase());

/** The id of a remote. Some clients send an empty one for none. */
export function remote(type = reference): Type<string | null> {
  return nullable({ ...type, parse: (value) => (value === '' ? null : type.parse(value)) });
}

const searchable = { filter: true, sort: true } as const;
const optional = { create: { default: null }, ...searchable } as const;
const direction = oneOf('ingress', 'egress');

/** Which packets a rule or a default rule allows. */
export const criteriaAttributes = {
  direction: { type: direction, view: nullable(direction), create: 'required', ...searchable },
  ethertype: { type: ethertype, view: nullable(text()), create: { default: 'IPv4' }, ...searchable },
  protocol: { type: nullable(protocol), view: nullable(text()), ...optional },
  port_range_min: { type: nullable(port('port_range_min')), ...optional },
  port_range_max: { type: nullable(port('port_range_max')), ...optional },
  remote_ip_prefix: { type: nullable(prefix), ...optional },
  remote_group_id: { type: remote(), ...optional },
  remote_address_group_id: { type: remote(), ...optional },
} as const;
