import { Hooks } from '@deuteron/core/extensions';
import { culprits, grantedTo, Listing, ownOrGranted } from '@deuteron/core/resources';
import {
  deleteObjects,
  Locks,
  recordChangeWithDependents,
  SecurityGroupRbacRow,
  SecurityGroupRow,
  SecurityGroupRuleRow,
  selectFrom,
  updateObject,
} from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import {
  EVERYTHING,
  HandlesResource,
  wants,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateBody,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { readRules } from '../rules/read-rules.js';
import type { Rule } from '../rules/rule.resource.js';
import { SecurityGroupHooks } from './security-group-hooks.js';
import {
  SecurityGroupCannotRemoveDefault,
  SecurityGroupCannotUpdateDefault,
  SecurityGroupInUse,
  securityGroups,
  type SecurityGroup,
} from './security-group.resource.js';
import { DEFAULT_GROUP_NAME, SecurityGroups } from './security-groups.js';

const listing = new Listing({
  entity: SecurityGroupRow,
  select: (table, viewer) => table.select(grantedTo(viewer, SecurityGroupRbacRow).as('shared')),
  visible: ownOrGranted(SecurityGroupRbacRow),
});

/** The rules as their groups show them. In a list of groups, Neutron leaves `belongs_to_default_sg` null. */
async function rulesOf(session: Session, groupIds: string[], inList: boolean): Promise<Rule[]> {
  if (groupIds.length === 0) return [];
  const rules = await readRules(session, { viewer: EVERYTHING, filters: { security_group_id: groupIds } });
  return rules.map(({ standard_attr_id, 'security_group:project_id': _owner, ...rule }) => ({
    ...rule,
    tenant_id: rule.project_id,
    belongs_to_default_sg: inList ? null : rule.belongs_to_default_sg,
  }));
}

/** The groups must be locked against new references, so that no port joins one between this and the commit. */
async function requireNoMembers(tx: Transaction, caller: Caller, ids: readonly string[]): Promise<void> {
  const members = await tx.rows(
    selectFrom('securitygroupportbindings')
      .innerJoin('ports', 'ports.id', 'port_id')
      .select(['id', 'project_id', 'security_group_id'])
      .where('security_group_id', 'in', ids),
  );
  const id = members[0]?.security_group_id;
  const ports = members.filter(({ security_group_id }) => security_group_id === id);
  if (id !== undefined) throw new SecurityGroupInUse(id, culprits(caller, 'port', ports));
}

@HandlesResource()
@Injectable()
export class SecurityGroupHandler implements ResourceHandler<typeof securityGroups> {
  readonly definition = securityGroups;
  readonly undoBulk = {
    lock: (ids: readonly string[]) => Locks.revise(SecurityGroupRow, ids),
    delete: (tx: Transaction, caller: Caller, groups: readonly SecurityGroup[]) =>
      this.#delete(tx, caller, groups, (ids) => Locks.noNewReferencesToAll(SecurityGroupRow, ids)),
  };

  constructor(
    private readonly groups: SecurityGroups,
    private readonly hooks: Hooks,
  ) {}

  beforeList(caller: Caller, filters: Query['filters']): Promise<void> {
    return this.groups.provideDefaultFor(caller, filters);
  }

  async read(session: Session, query: Query): Promise<SecurityGroup[]> {
    const rows = await listing.rows(session, query);
    const ids = wants(query, 'security_group_rules') ? rows.map(({ id }) => id) : [];
    const rules = Map.groupBy(await rulesOf(session, ids, query.sort !== undefined), (rule) => rule.security_group_id);
    return rows.map((row) => ({ ...row, shared: Boolean(row.shared), security_group_rules: rules.get(row.id) ?? [] }));
  }

  lock(id: string): Locking {
    return Locks.revise(SecurityGroupRow, [id]);
  }

  create(tx: Transaction, _caller: Caller, bodies: readonly CreateBody<typeof securityGroups>[]): Promise<string[]> {
    return this.groups.create(tx, bodies);
  }

  async update(
    tx: Transaction,
    caller: Caller,
    { id, name, stateful }: SecurityGroup,
    patch: UpdateBody<typeof securityGroups>,
  ): Promise<void> {
    if (name === DEFAULT_GROUP_NAME && patch.name !== undefined) throw new SecurityGroupCannotUpdateDefault();
    if (patch.stateful === !stateful) {
      await tx.lock(Locks.noNewReferences(SecurityGroupRow, id), () => requireNoMembers(tx, caller, [id]));
      recordChangeWithDependents(tx, 'security_group', [id]);
    }
    await updateObject(tx, SecurityGroupRow, id, patch);
  }

  delete(tx: Transaction, caller: Caller, group: SecurityGroup): Promise<void> {
    return this.#delete(tx, caller, [group], () => Locks.noNewReferences(SecurityGroupRow, group.id));
  }

  /** Also deletes their logs, and the rules of other groups that name one as their remote. */
  async #delete(
    tx: Transaction,
    caller: Caller,
    groups: readonly SecurityGroup[],
    noNewReferences: (ids: readonly string[]) => Locking,
  ): Promise<void> {
    const ids = groups.map(({ id }) => id);
    const { naming } = await tx.lock(noNewReferences(ids), () => ({
      unused: requireNoMembers(tx, caller, ids),
      naming: tx.find(SecurityGroupRuleRow, { remote_group_id: ids }),
    }));
    if (groups.some(({ name }) => name === DEFAULT_GROUP_NAME) && !caller.isAdmin)
      throw new SecurityGroupCannotRemoveDefault();
    const ruleIds = [...groups.flatMap((group) => group.security_group_rules), ...naming].map((rule) => rule.id);
    const losingRules = naming.map((rule) => rule.security_group_id);
    // The rules are deleted first, or the group's cascade would leave their standard attributes behind.
    await tx.lock(Locks.revise(SecurityGroupRow, losingRules), () => ({
      hooks: this.hooks.together(SecurityGroupHooks, (hooks) => hooks.onDelete?.(tx, ids)),
      rules: deleteObjects(tx, SecurityGroupRuleRow, ruleIds),
      group: deleteObjects(tx, SecurityGroupRow, ids),
    }));
  }
}
