import { Cidr, protocolNumber, toNumber } from '@deuteron/ip';
import { portGroupName } from '@deuteron/ovn-schema';
import { portRangeOf, type FirewallRuleRow } from '@deuteron/plugins/firewall';
import type { Direction } from './load.js';

const ENDS = [
  ['source', 'src'],
  ['destination', 'dst'],
] as const;

/** Text that OVN can read is kept as Neutron writes it. OVN ignores an ACL whose prefix has host bits, so those are cleared. */
function blockOf(stored: string): string {
  const block = Cidr.parse(stored);
  const [, address] = /^([\da-f.:]+)(?:\/\d+)?$/i.exec(stored) ?? [];
  return address !== undefined && toNumber(address) === block.first ? stored : block.toString();
}

function portTerms(rule: FirewallRuleRow, transport: string): string[] {
  return ENDS.flatMap(([end, suffix]) => {
    const range = portRangeOf(rule, end);
    const field = `${transport}.${suffix}`;
    if (!range) return [];
    return range.min === range.max
      ? [`${field} == ${range.min}`]
      : [`${field} >= ${range.min}`, `${field} <= ${range.max}`];
  });
}

function protocolTerms(rule: FirewallRuleRow, version: 4 | 6): string[] {
  const { protocol } = rule;
  if (protocol === null) return [];
  if (['tcp', 'udp', 'sctp'].includes(protocol)) return [protocol, ...portTerms(rule, protocol)];
  if (['icmp', 'ipv6-icmp'].includes(protocol)) return [`icmp${version}`];
  const number = protocolNumber(protocol);
  if (number === undefined) throw new RangeError(`'${protocol}' is not an IP protocol`);
  return [`ip.proto == ${number}`];
}

/** Every packet of one IP version that passes the group's ports in that direction. */
export function matchOfAll(groupId: string, direction: Direction, version: 4 | 6): string {
  return `${direction === 'ingress' ? 'inport' : 'outport'} == @${portGroupName(groupId)} && ip${version}`;
}

export function matchOfRule(groupId: string, direction: Direction, rule: FirewallRuleRow): string {
  const version = rule.ip_version === 6 ? 6 : 4;
  const addressTerms = ENDS.flatMap(([end, suffix]) => {
    const address = rule[`${end}_ip_address`];
    return address ? `ip${version}.${suffix} == ${blockOf(address)}` : [];
  });
  return [matchOfAll(groupId, direction, version), ...addressTerms, ...protocolTerms(rule, version)].join(' && ');
}
