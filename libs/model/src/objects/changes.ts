/** What a transaction changed, as keys. The `Dispatcher` commits them for each backend that wants them. */
import type { Entity, Transaction } from '@deuteron/platform/database';
import type { FloatingIpRow, PortForwardingRow } from '../routing/entities.js';
import type { SubportRow } from '../trunks/entities.js';

/** The kinds of key. Other subjects add theirs to this interface, with `declare module`. */
export interface ChangeKinds {
  network: true;
  subnet: true;
  port: true;
  security_group: true;
  security_group_rule: true;
  address_group: true;
}

export type ChangeKind = keyof ChangeKinds;

/** `port:<id>` names one object. `network+:<id>` also names the objects that depend on it. */
export type ChangeKey = `${ChangeKind}${'' | '+'}:${string}`;

/** A deleted port's network can no longer be looked up, so it is recorded beside the port's key. */
export interface DeletedPort {
  deleted_port: string;
  network_id: string;
}

export type RoutedForwarding = Omit<PortForwardingRow, 'standard_attr_id'> &
  Pick<FloatingIpRow, 'floating_ip_address' | 'router_id'>;

/**
 * What Neutron's agents must hear and no key can say, by name, with its details. Other subjects add theirs with
 * `declare module`. Events wait in the outbox, so their shapes are a stored format.
 */
export interface AgentEvents {
  /** About an agent's id: its `admin_state_up` has changed. */
  agent_updated: object;
  /** About a network: it was given to the DHCP agent on this host, or taken from it. */
  dhcp_hosting: { host: string };
  /** About a network: its segment has another VLAN. */
  segment_changed: object;
  /** About a trunk: it was created or deleted. */
  trunk_changed: object;
  /** About a port: it joined or left a trunk. */
  subport_changed: { subport: SubportRow };
  /** About a log: it was created, switched or deleted. */
  log_changed: object;
  /** About a port forwarding. One that moves to another router is deleted and created. */
  forwarding_created: object;
  forwarding_updated: object;
  forwarding_deleted: { forwarding: RoutedForwarding };
}

/** `about` is an id. Events and keys that have the same one are delivered in order. */
export type AgentEvent<Name extends keyof AgentEvents = keyof AgentEvents> = {
  [Each in Name]: { event: Each; about: string } & AgentEvents[Each];
}[Name];

export type Change = ChangeKey | DeletedPort | AgentEvent;

export function kindOfKey(key: ChangeKey): ChangeKind {
  return key.slice(0, key.search(/[+:]/)) as ChangeKind;
}

const kindsOfEntities = new Map<Entity, ChangeKind>();

/** Has creating, revising or deleting an object of this entity record a key of this kind. */
export function RecordedAs(kind: ChangeKind): (entity: Entity) => void {
  return (entity) => void kindsOfEntities.set(entity, kind);
}

export function kindOfEntity(entity: Entity): ChangeKind | undefined {
  return kindsOfEntities.get(entity);
}

const collected = new WeakMap<Transaction, Set<Change>>();

/** Returns the set that receives the transaction's changes from now on. */
export function collectChanges(tx: Transaction): ReadonlySet<Change> {
  const changes = new Set<Change>();
  collected.set(tx, changes);
  return changes;
}

function record(tx: Transaction, change: Change): void {
  const changes = collected.get(tx);
  if (!changes) throw new Error('No backend would learn of this change: run its transaction through the Dispatcher');
  changes.add(change);
}

/** For objects that the backends must look at again although their own rows stay as they are. */
export function recordChange(tx: Transaction, kind: ChangeKind, ids: readonly string[]): void {
  for (const id of ids) record(tx, `${kind}:${id}`);
}

/** For a change that reaches other objects, such as a network's MTU. */
export function recordChangeWithDependents(tx: Transaction, kind: ChangeKind, ids: readonly string[]): void {
  for (const id of ids) record(tx, `${kind}+:${id}`);
}

export function tellAgents(tx: Transaction, event: AgentEvent): void {
  record(tx, event);
}

export function recordDeletedPort(tx: Transaction, portId: string, networkId: string): void {
  record(tx, { deleted_port: portId, network_id: networkId });
}
