import { Cidr, protocolNumber } from '@deuteron/ip';
import type { SecurityGroupRuleRow } from '@deuteron/model';
import { addressSetName, portGroupAddressSetName, portGroupName } from '@deuteron/ovn/schema';

export type RuleCriteria = Omit<SecurityGroupRuleRow, 'id' | 'project_id' | 'standard_attr_id'>;

const TRANSPORTS = new Map([
  [6, 'tcp'],
  [17, 'udp'],
  [132, 'sctp'],
]);
const ICMP = [1, 58];

function remotes(rule: RuleCriteria, version: 4 | 6): string[] {
  const { remote_ip_prefix, remote_group_id, remote_address_group_id } = rule;
  return [
    ...(remote_ip_prefix ? [Cidr.parse(remote_ip_prefix).toString()] : []),
    ...(remote_group_id ? [`$${portGroupAddressSetName(remote_group_id, version)}`] : []),
    ...(remote_address_group_id ? [`$${addressSetName(remote_address_group_id, version)}`] : []),
  ];
}

function comparison(field: string, operator: string, value: number | null): string[] {
  return value === null ? [] : [`${field} ${operator} ${value}`];
}

/** For ICMP, a rule's two ports are the type and the code. */
function protocolTerms({ protocol, port_range_min: min, port_range_max: max }: RuleCriteria, version: 4 | 6): string[] {
  if (protocol === null) return [];
  const number = protocolNumber(protocol);
  if (number === undefined) throw new RangeError(`'${protocol}' is not an IP protocol`);
  const icmp = `icmp${version}`;
  if (ICMP.includes(number))
    return [icmp, ...comparison(`${icmp}.type`, '==', min), ...comparison(`${icmp}.code`, '==', max)];
  const transport = TRANSPORTS.get(number);
  if (!transport) return [`ip.proto == ${number}`];
  const port = `${transport}.dst`;
  return [
    transport,
    ...(min === max ? comparison(port, '==', min) : [...comparison(port, '>=', min), ...comparison(port, '<=', max)]),
  ];
}

/** Nothing that a user wrote is copied in: prefixes and protocols are parsed and written anew. */
export function matchOf(rule: RuleCriteria): string {
  const version = rule.ethertype === 'IPv6' ? 6 : 4;
  const [port, remoteEnd] = rule.direction === 'ingress' ? ['outport', 'src'] : ['inport', 'dst'];
  return [
    `${port} == @${portGroupName(rule.security_group_id)}`,
    `ip${version}`,
    ...remotes(rule, version).map((remote) => `ip${version}.${remoteEnd} == ${remote}`),
    ...protocolTerms(rule, version),
  ].join(' && ');
}
