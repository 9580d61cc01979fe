import { Cidr, protocolNumber } from '@deuteron/ip';
import type { SecurityGroupRuleRow } from '@deuteron/model';
import { apiError } from '@deuteron/platform/rest';
import { invalidPort, LAST_PORT, type criteriaAttributes } from './criteria-attributes.js';

export type Criteria = Pick<SecurityGroupRuleRow, keyof typeof criteriaAttributes>;

const ProtocolRequiredWithPorts = apiError(400, 'SecurityGroupProtocolRequiredWithPorts');
const InvalidProtocolForPort = apiError(400, 'SecurityGroupInvalidProtocolForPort');
const InvalidPortRange = apiError(400, 'SecurityGroupInvalidPortRange');
const InvalidIcmpValue = apiError(400, 'SecurityGroupInvalidIcmpValue');
const MissingIcmpType = apiError(400, 'SecurityGroupMissingIcmpType');
const ParameterConflict = apiError(400, 'SecurityGroupRuleParameterConflict');
const EthertypeConflictWithProtocol = apiError(400, 'SecurityGroupEthertypeConflictWithProtocol');
const MultipleRemotes = apiError(400, 'SecurityGroupMultipleRemoteEntites');

const WITH_PORTS = ['tcp', 'udp', 'sctp'];
/** These have ports too, but OVN has no field for them. */
const WITH_UNMATCHED_PORTS = ['dccp', 'udplite'];
const ICMP = ['icmp', 'ipv6-icmp'];
const IPV6_ONLY = ['ipv6-encap', 'ipv6-frag', 'ipv6-icmp', 'ipv6-nonxt', 'ipv6-opts', 'ipv6-route'];
const ICMP_UNDER_IPV6: Partial<Record<string, string>> = { icmp: 'ipv6-icmp', icmpv6: 'ipv6-icmp', '1': '58' };

export const ANYWHERE = ['0.0.0.0/0', '::/0'];

function isOneOf(names: readonly string[], protocol: string | null): boolean {
  return protocol !== null && names.some((name) => protocolNumber(name) === protocolNumber(protocol));
}

function normalised<Rule extends Criteria>(rule: Rule): Rule {
  const everyPort = rule.port_range_min === 1 && rule.port_range_max === LAST_PORT;
  return {
    ...rule,
    protocol: (rule.ethertype === 'IPv6' ? ICMP_UNDER_IPV6[rule.protocol ?? ''] : undefined) ?? rule.protocol,
    ...(everyPort && { port_range_min: null, port_range_max: null }),
  };
}

function checkPortRange(min: number | null, max: number | null): void {
  if (min === 0 || max === 0) throw invalidPort(min === 0 ? 'port_range_min' : 'port_range_max', 0);
  if (min === null || max === null || min > max)
    throw new InvalidPortRange('A range needs both ends, and port_range_min must be <= port_range_max.');
}

function checkIcmp(type: number | null, code: number | null): void {
  if (type !== null && type > 255)
    throw new InvalidIcmpValue(`Invalid value for ICMP type: port_range_min must be from 0 to 255, not ${type}.`);
  if (code !== null && code > 255)
    throw new InvalidIcmpValue(`Invalid value for ICMP code: port_range_max must be from 0 to 255, not ${code}.`);
  if (type === null)
    throw new MissingIcmpType('The rule has an ICMP code, but its ICMP type (port-range-min) is missing.');
}

function checkPorts({ protocol, port_range_min: min, port_range_max: max }: Criteria): void {
  if (min === null && max === null) return;
  if (protocol === null) throw new ProtocolRequiredWithPorts('A rule that gives ports must also give a protocol.');
  if (isOneOf(WITH_UNMATCHED_PORTS, protocol)) {
    throw new InvalidProtocolForPort(
      `OVN cannot filter protocol ${protocol} by port. Leave the ports out to allow all of it, or use ${WITH_PORTS.join(', ')}.`,
    );
  }
  if (isOneOf(WITH_PORTS, protocol)) checkPortRange(min, max);
  else if (isOneOf(ICMP, protocol)) checkIcmp(min, max);
  else
    throw new InvalidProtocolForPort(
      `Protocol ${protocol} has no ports; give them only with ${WITH_PORTS.join(', ')}.`,
    );
}

function checkFamily({ ethertype, protocol, remote_ip_prefix: prefix }: Criteria): void {
  const version = ethertype === 'IPv6' ? 6 : 4;
  if (prefix !== null && Cidr.parse(prefix).version !== version)
    throw new ParameterConflict(`Conflicting value ethertype IPv${version}: ${prefix} is of the other IP version.`);
  if (version === 4 && isOneOf(IPV6_ONLY, protocol))
    throw new EthertypeConflictWithProtocol(`Protocol ${protocol ?? ''} needs the ethertype IPv6.`);
}

/** The rule as it is stored, if its attributes agree with each other. */
export function checked<Rule extends Criteria>(requested: Rule): Rule {
  const rule = normalised(requested);
  checkPorts(rule);
  checkFamily(rule);
  if ([rule.remote_ip_prefix, rule.remote_group_id, rule.remote_address_group_id].filter(Boolean).length > 1)
    throw new MultipleRemotes('Give at most one of remote_ip_prefix, remote_group_id and remote_address_group_id.');
  return rule;
}

/** Equal for rules that are duplicates, however they spell their protocol or "from anywhere". */
export function fingerprint(criteria: Criteria): string {
  const rule = normalised(criteria);
  return JSON.stringify([
    rule.direction,
    rule.ethertype,
    rule.protocol === null ? null : (protocolNumber(rule.protocol) ?? rule.protocol),
    rule.port_range_min,
    rule.port_range_max,
    ANYWHERE.includes(rule.remote_ip_prefix ?? '') ? null : rule.remote_ip_prefix,
    rule.remote_group_id,
    rule.remote_address_group_id,
  ]);
}
