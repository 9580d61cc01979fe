import { Destination, type Transaction } from '@deuteron/platform/database';

/** The kind of key for each table whose objects have rows in Northbound. */
export const OVN_KINDS = {
  networks: 'network',
  subnets: 'subnet',
  ports: 'port',
  securitygroups: 'security_group',
  securitygrouprules: 'security_group_rule',
  address_groups: 'address_group',
  routers: 'router',
  floatingips: 'floatingip',
} as const;

export type OvnKind = (typeof OVN_KINDS)[keyof typeof OVN_KINDS] | 'logging';

/** `logging:all` names the meters of logged packets, and `logging+:all` adds every ACL that a log could cover. */
export const LOGGING_ID = 'all';

/** What has no rows of its own, but shows in those of other objects. */
type OvnInfluence = 'qos_policy' | 'network_qos';

/** `port:<id>` names an object's own rows. `network+:<id>` adds the rows of the objects that depend on it. */
export type OvnKey = `${OvnKind}${'' | '+'}:${string}` | `${OvnInfluence}+:${string}`;

export const OVN = new Destination<OvnKey>('ovn');

/** Has the objects' rows brought up to date after the commit. Creating, revising or deleting an object does this. */
export function syncToOvn(tx: Transaction, kind: OvnKind, ids: readonly string[]): void {
  for (const id of ids) tx.outbox.add(OVN, `${kind}:${id}`);
}

/** For a change that other objects' rows show, such as a network's MTU. */
export function syncToOvnWithDependents(tx: Transaction, kind: OvnKind, ids: readonly string[]): void {
  for (const id of ids) tx.outbox.add(OVN, `${kind}+:${id}`);
}
