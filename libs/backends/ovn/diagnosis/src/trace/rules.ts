/** Describes the ACLs that a packet matched as security group rules, or as a plugin's. */
import { configuredOvnPlugins } from '@deuteron/backends/ovn/plugins';
import { matchOf } from '@deuteron/backends/ovn/translation';
import { certain, fault, labelOf, listed, ok, type Finding, type Port } from '@deuteron/core/diagnosis';
import { versionOf } from '@deuteron/ip';
import { AddressGroupRow, SecurityGroupRow, SecurityGroupRuleRow, selectFrom } from '@deuteron/model';
import { differenceIn, type Context } from '../explain/common.js';
import type { Stage } from './ovn-trace.js';
import { serviceOf, type Packet } from './packet.js';

type Direction = 'ingress' | 'egress';
interface Group {
  id: string;
  name: string | null;
  stateful: boolean;
}

/** ovn-northd adds 1000 to an ACL's priority. The flows below and above that range are its own. */
export const isAcl = ({ name, priority }: Stage) =>
  /^ls_(in|out)_acl(_after_lb)?(_eval)?$/.test(name) && priority >= 1000 && priority <= 33_767;

/** The default drop ACL: that of `neutron_pg_drop`, or of a group whose drops are logged. */
const DEFAULT_DROP = /port == @(neutron_pg_drop|pg_\w+) && ip\)?$/;

function groupsOf({ session }: Context, { id }: Port): Promise<Group[]> {
  return session.rows(
    selectFrom('securitygroups')
      .innerJoin('securitygroupportbindings', 'security_group_id', 'id')
      .select(['id', 'name', 'stateful'])
      .where('port_id', '=', id)
      .orderBy('name')
      .orderBy('id'),
  );
}

async function remoteOf({ session }: Context, rule: SecurityGroupRuleRow): Promise<string> {
  const { remote_group_id, remote_address_group_id } = rule;
  if (remote_group_id)
    return `group ${labelOf(await certain(session.findOne(SecurityGroupRow, { id: remote_group_id })))}`;
  if (!remote_address_group_id) return rule.remote_ip_prefix ?? 'anywhere';
  return `address group ${labelOf(await certain(session.findOne(AddressGroupRow, { id: remote_address_group_id })))}`;
}

async function describe(context: Context, rule: SecurityGroupRuleRow): Promise<string> {
  const { protocol, port_range_min: min, port_range_max: max, ethertype, direction } = rule;
  const ports = min === max ? ` port ${min}` : ` ports ${min}-${max}`;
  const detail = min === null ? '' : /icmp|^(1|58)$/.test(protocol ?? '') ? ` type ${min}` : ports;
  const what = protocol === null ? `all ${ethertype ?? 'IP'}` : protocol + detail;
  return `${what} ${direction === 'ingress' ? 'from' : 'to'} ${await remoteOf(context, rule)}`;
}

function missingRule(groups: readonly Group[], port: Port, direction: Direction, packet: Packet): Finding {
  const remote = direction === 'ingress' ? packet.source : packet.destination;
  const what = `${serviceOf(packet)} ${direction === 'ingress' ? 'from' : 'to'} ${remote}`;
  const [first] = groups;
  if (!first) {
    const remedy = `Give it one: openstack port set --security-group GROUP ${port.id}`;
    return fault('missing_rule', `${labelOf(port)} is in no security group, so nothing allows ${what}`, remedy);
  }
  const isV6 = versionOf(remote) === 6;
  const flags = [
    `--${direction}`,
    ...(isV6 ? ['--ethertype IPv6'] : []),
    packet.protocol === 'icmp'
      ? `--protocol ${isV6 ? 'ipv6-icmp' : 'icmp'}`
      : `--protocol ${packet.protocol} --dst-port ${packet.port}`,
    `--remote-ip ${remote}/${isV6 ? 128 : 32}`,
  ];
  const subject =
    groups.length === 1
      ? `group ${labelOf(first)} of ${labelOf(port)} has`
      : `groups ${listed(groups.map(labelOf))} of ${labelOf(port)} have`;
  return fault(
    'missing_rule',
    `${subject} no ${direction} rule for ${what}`,
    `Allow it: openstack security group rule create ${flags.join(' ')} ${first.id}`,
  );
}

/** What the ACL that matched means for a packet that enters or leaves a port. */
export async function explainAcl(
  context: Context,
  port: Port | undefined,
  direction: Direction,
  packet: Packet,
  acl: Stage,
  passed: boolean,
): Promise<Finding> {
  for (const plugin of configuredOvnPlugins(context.cloud.config)) {
    const finding = port && (await plugin.explainAcl?.(context.session, { ...acl, portId: port.id, passed }));
    if (finding) return finding;
  }
  const groups = port ? await groupsOf(context, port) : [];
  const rules =
    groups.length > 0
      ? await context.session.find(SecurityGroupRuleRow, { security_group_id: groups.map(({ id }) => id) })
      : [];
  if (passed) {
    const rule = rules.find((each) => acl.match === matchOf(each) || acl.match.includes(`(${matchOf(each)})`));
    const group = groups.find(({ id }) => id === rule?.security_group_id);
    if (!rule || !group) return ok(`an ACL that is no rule of the port's groups allows it: ${acl.match}`);
    const stateless = group.stateful ? '' : '; the group is stateless, so the reply needs a rule too';
    return ok(`group ${labelOf(group)} allows ${await describe(context, rule)}, by rule ${rule.id}${stateless}`);
  }
  if (!port || !DEFAULT_DROP.test(acl.match))
    return fault(
      'dropped',
      `an ACL that Neutron did not make drops it: ${acl.match}`,
      'Find whose it is: ovn-nbctl list ACL',
    );
  const stale = await differenceIn(context, [`port:${port.id}`, ...rules.map(({ id }) => `security_group_rule:${id}`)]);
  return stale ?? missingRule(groups, port, direction, packet);
}
