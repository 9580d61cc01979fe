import { randomUUID } from 'node:crypto';
import { Quotas } from '@deuteron/core/quotas';
import { childrenOf, Listing, matchesAny } from '@deuteron/core/resources';
import { deleteObjects, insertObjects, Locks, updateObject } from '@deuteron/model';
import { sql, type Locking, type Session, type Transaction } from '@deuteron/platform/database';
import {
  HandlesResource,
  wants,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateBody,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { ownOrShared } from '../common.js';
import { DefaultFirewalls } from '../defaults/default-firewalls.js';
import { FirewallGroupRow, GroupPortRow, selectFrom } from '../entities.js';
import { DefaultIsFixed, FirewallGroupCannotRemoveDefault, FirewallGroupInUse } from '../errors.js';
import { checkSettings } from './checks.js';
import { DEFAULT_GROUP, firewallGroups, type FirewallGroup } from './group.resource.js';

/** The status is not read from its column, which stays as it is when a group's last port is deleted. */
const STATUS = sql<string>`IF(EXISTS (SELECT 1 FROM firewall_group_port_associations_v2 WHERE firewall_group_id = t.id), 'ACTIVE', 'INACTIVE')`;

const listing = new Listing({
  entity: FirewallGroupRow,
  select: (table) => table.select(STATUS.as('status')),
  visible: ownOrShared,
  filters: {
    ports: (ids, _viewer, eb) =>
      eb(
        't.id',
        'in',
        selectFrom('firewall_group_port_associations_v2')
          .select('firewall_group_id')
          .where((member) => sql<boolean>`${matchesAny(member.ref('port_id'), 'port_id', ids)}`),
      ),
  },
});

/** What only an administrator may change in a default group. Nobody may rename it. */
const FIXED_FOR_MEMBERS = ['description', 'admin_state_up', 'ingress_firewall_policy_id', 'egress_firewall_policy_id'];

const statusWith = (ports: readonly string[]) => (ports.length > 0 ? 'ACTIVE' : 'INACTIVE');

function members(firewall_group_id: string, ports: readonly string[]): GroupPortRow[] {
  return ports.map((port_id) => ({ firewall_group_id, port_id }));
}

@HandlesResource()
@Injectable()
export class FirewallGroupHandler implements ResourceHandler<typeof firewallGroups> {
  readonly definition = firewallGroups;

  /** Unlike a request, the undoing of a create deletes a group that has ports. */
  readonly undoBulk = {
    lock: (ids: readonly string[]) => Locks.revise(FirewallGroupRow, ids),
    delete: (tx: Transaction, _caller: Caller, made: readonly FirewallGroup[]) =>
      deleteObjects(
        tx,
        FirewallGroupRow,
        made.map(({ id }) => id),
      ),
  };

  constructor(
    private readonly quotas: Quotas,
    private readonly defaults: DefaultFirewalls,
  ) {}

  beforeList(caller: Caller, filters: Query['filters']): Promise<void> {
    return this.defaults.provideFor(caller, filters);
  }

  async read(session: Session, query: Query): Promise<FirewallGroup[]> {
    const rows = await listing.rows(session, query);
    const ids = wants(query, 'ports') ? rows.map(({ id }) => id) : [];
    const portsOf = await childrenOf(session, GroupPortRow, 'firewall_group_id', ids);
    return rows.map((row) => ({
      ...row,
      admin_state_up: Boolean(row.admin_state_up),
      shared: Boolean(row.shared),
      ports: portsOf(row.id).map(({ port_id }) => port_id),
    }));
  }

  lock(id: string): Locking {
    return Locks.revise(FirewallGroupRow, [id]);
  }

  async create(
    tx: Transaction,
    caller: Caller,
    bodies: readonly CreateBody<typeof firewallGroups>[],
  ): Promise<string[]> {
    const projectIds = bodies.map(({ project_id }) => project_id);
    for (const projectId of new Set(projectIds)) await this.defaults.ensure(tx, projectId);
    await this.quotas.admit(tx, 'firewall_group', projectIds);
    const groups = bodies.map((body) => ({ ...body, id: randomUUID(), status: statusWith(body.ports) }));
    // One at a time, so that two groups of a bulk cannot take the same port.
    for (const group of groups) {
      await checkSettings(tx, caller, { project_id: group.project_id }, group);
      await insertObjects(tx, FirewallGroupRow, [group], () => [
        tx.insert(GroupPortRow, members(group.id, group.ports)),
      ]);
    }
    return groups.map(({ id }) => id);
  }

  async update(
    tx: Transaction,
    caller: Caller,
    group: FirewallGroup,
    patch: UpdateBody<typeof firewallGroups>,
  ): Promise<void> {
    const { id } = group;
    await checkSettings(tx, caller, group, patch);
    if (group.name === DEFAULT_GROUP) {
      const fixed = ['name', ...(caller.isAdmin ? [] : FIXED_FOR_MEMBERS)].find((name) => name in patch);
      if (fixed) throw new DefaultIsFixed(`The ${fixed} of group ${id}`);
    }
    const { ports = group.ports } = patch;
    const [held, wanted] = [new Set(group.ports), new Set(ports)];
    await Promise.all([
      tx.delete(GroupPortRow, { firewall_group_id: id, port_id: [...held.difference(wanted)] }),
      tx.insert(GroupPortRow, members(id, [...wanted.difference(held)])),
      updateObject(tx, FirewallGroupRow, id, { ...patch, status: statusWith(ports) }),
    ]);
  }

  async delete(tx: Transaction, caller: Caller, group: FirewallGroup): Promise<void> {
    if (group.ports.length > 0) throw new FirewallGroupInUse(group.id);
    const isDefault = group.name === DEFAULT_GROUP;
    if (isDefault && !caller.isAdmin) throw new FirewallGroupCannotRemoveDefault();
    await deleteObjects(tx, FirewallGroupRow, [group.id]);
    if (isDefault) await this.defaults.deleteUnusedParts(tx, group);
  }
}
