import { Cidr, protocolNumber } from '@deuteron/ip';
import type { SecurityGroupRuleRow } from '@deuteron/model';
import { addressSetName, portGroupAddressSetName, portGroupName } from '@deuteron/ovn-schema';

export type RuleCriteria = Omit<SecurityGroupRuleRow, 'id' | 'project_id' | 'standard_attr_id'>;

const TRANSPORTS = new Map([
  [6, 'tcp'],
  [17, 'udp'],
  [132, 'sctp'],
]);
/** DCCP and UDP-Lite have ports, but OVN has no field for them. */
const WITH_UNMATCHED_PORTS = [33, 136];
/** Under IPv6, `icmp` means ICMPv6. The reverse does not hold. */
const ICMP = { 4: [1], 6: [1, 58] };
const ICMPV6 = 58;
/** OVN's constant for false. A stored rule that it cannot express allows nothing, rather than more than was asked. */
const NEVER = '0';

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
  const narrowed = (min ?? 1) !== 1 || (max ?? 65535) !== 65535;
  if (protocol === null) return narrowed ? [NEVER] : [];
  const number = protocolNumber(protocol);
  if (number === undefined) throw new RangeError(`'${protocol}' is not an IP protocol`);
  const icmp = `icmp${version}`;
  if (ICMP[version].includes(number))
    return [icmp, ...comparison(`${icmp}.type`, '==', min), ...comparison(`${icmp}.code`, '==', max)];
  const transport = TRANSPORTS.get(number);
  if (narrowed && [...WITH_UNMATCHED_PORTS, ICMPV6].includes(number)) return [`ip.proto == ${number}`, NEVER];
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
