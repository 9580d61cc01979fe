import { randomUUID } from 'node:crypto';
import { Quotas } from '@deuteron/core/quotas';
import { culprits, Listing } from '@deuteron/core/resources';
import { deleteObjects, insertObjects, Locks, recordChangeWithDependents, updateObject } from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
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
import { isVisibleTo, ownOrShared } from '../common.js';
import { DefaultFirewalls } from '../defaults/default-firewalls.js';
import { FirewallPolicyRow, FirewallRuleRow, selectFrom } from '../entities.js';
import { FirewallRuleInUse } from '../errors.js';
import { checkCriteria, shownPorts, storedPorts } from './criteria.js';
import { firewallRules, type FirewallRule } from './rule.resource.js';

const listing = new Listing({ entity: FirewallRuleRow, visible: ownOrShared });

async function policiesWith(session: Session, ruleIds: readonly string[]) {
  if (ruleIds.length === 0) return [];
  return session.rows(
    selectFrom('firewall_policy_rule_associations_v2')
      .innerJoin('firewall_policies_v2', 'id', 'firewall_policy_id')
      .select(['firewall_rule_id', 'id', 'project_id', 'shared'])
      .where('firewall_rule_id', 'in', ruleIds)
      .orderBy('id'),
  );
}

@HandlesResource()
@Injectable()
export class FirewallRuleHandler implements ResourceHandler<typeof firewallRules> {
  readonly definition = firewallRules;

  constructor(
    private readonly quotas: Quotas,
    private readonly defaults: DefaultFirewalls,
  ) {}

  beforeList(caller: Caller, filters: Query['filters']): Promise<void> {
    return this.defaults.provideFor(caller, filters);
  }

  async read(session: Session, query: Query): Promise<FirewallRule[]> {
    const rows = await listing.rows(session, query);
    const policies = await policiesWith(session, wants(query, 'firewall_policy_id') ? rows.map(({ id }) => id) : []);
    const visible = policies.filter((policy) => isVisibleTo(query.viewer, policy));
    const policiesByRule = Map.groupBy(visible, ({ firewall_rule_id }) => firewall_rule_id);
    return rows.map((row) => ({
      ...row,
      action: row.action ?? 'deny',
      enabled: Boolean(row.enabled),
      shared: Boolean(row.shared),
      ip_version: row.ip_version === 6 ? 6 : 4,
      source_port: shownPorts(row, 'source'),
      destination_port: shownPorts(row, 'destination'),
      firewall_policy_id: policiesByRule.get(row.id)?.map(({ id }) => id) ?? null,
    }));
  }

  /** A policy locks the rules that it takes, so none can do that between a check and a delete. */
  lock(id: string): Locking {
    return Locks.revise(FirewallRuleRow, [id]);
  }

  async create(
    tx: Transaction,
    _caller: Caller,
    bodies: readonly CreateBody<typeof firewallRules>[],
  ): Promise<string[]> {
    for (const body of bodies) checkCriteria(body);
    await this.quotas.admit(
      tx,
      'firewall_rule',
      bodies.map(({ project_id }) => project_id),
    );
    const rules = bodies.map((body) => ({ ...body, ...storedPorts(body), id: randomUUID() }));
    await insertObjects(tx, FirewallRuleRow, rules);
    return rules.map(({ id }) => id);
  }

  /** Any change of a rule ends the audit of its policies. */
  async update(
    tx: Transaction,
    _caller: Caller,
    rule: FirewallRule,
    patch: UpdateBody<typeof firewallRules>,
  ): Promise<void> {
    const changed = { ...rule, ...patch };
    checkCriteria(changed);
    await updateObject(tx, FirewallRuleRow, rule.id, { ...patch, ...storedPorts(changed) });
    const ids = (await policiesWith(tx, [rule.id])).map(({ id }) => id);
    await tx.lock(Locks.revise(FirewallPolicyRow, ids), () =>
      tx.update(FirewallPolicyRow, { id: ids }, { audited: false }),
    );
    recordChangeWithDependents(tx, 'firewall_policy', ids);
  }

  async delete(tx: Transaction, caller: Caller, { id }: FirewallRule): Promise<void> {
    const policies = await policiesWith(tx, [id]);
    if (policies.length > 0) throw new FirewallRuleInUse(id, culprits(caller, 'firewall policy', policies));
    await deleteObjects(tx, FirewallRuleRow, [id]);
  }
}
