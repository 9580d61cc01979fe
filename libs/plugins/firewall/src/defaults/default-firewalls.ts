import { randomUUID } from 'node:crypto';
import { Dispatcher } from '@deuteron/bus';
import { deleteObjects, insertObjects, Locks } from '@deuteron/model';
import { Database, type Session, type Transaction } from '@deuteron/platform/database';
import { isStorable, type Caller, type Query } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import {
  DefaultFirewallGroupRow,
  FirewallGroupRow,
  FirewallPolicyRow,
  FirewallRuleRow,
  groupsUsing,
  PolicyRuleRow,
  selectFrom,
} from '../entities.js';
import { DEFAULT_GROUP, type FirewallGroup } from '../groups/group.resource.js';
import { positioned } from '../policies/policy-rules.js';
import { DEFAULT_POLICIES } from '../policies/policy.resource.js';
import { defaultRule, type Direction } from './options.js';

/** Compares the project as the table's key does, which ignores case. */
async function hasDefault(session: Session, projectId: string): Promise<boolean> {
  const query = selectFrom('default_firewall_groups')
    .select('firewall_group_id')
    .where((eb) => eb(eb.val(projectId), '=', eb.ref('project_id')));
  return (await session.row(query)) !== undefined;
}

/** Each project's default group, with two policies and four rules. It has no ports until someone adds them. */
@Injectable()
export class DefaultFirewalls {
  readonly #rules: Record<Direction, ReturnType<typeof defaultRule>[]>;

  constructor(
    config: Config,
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
  ) {
    const rulesFor = (direction: Direction) => [defaultRule(config, direction, 4), defaultRule(config, direction, 6)];
    this.#rules = { ingress: rulesFor('ingress'), egress: rulesFor('egress') };
  }

  /** For the project that a list asks about. Only an administrator's list makes that of another project. */
  async provideFor(caller: Caller, filters: Query['filters']): Promise<void> {
    const projectId = (caller.isAdmin ? filters.project_id?.[0] : undefined) ?? caller.projectId;
    if (typeof projectId !== 'string' || projectId === '' || projectId.length > 255 || !isStorable(projectId)) return;
    if (await this.db.autocommit((session) => hasDefault(session, projectId))) return;
    await this.dispatcher.transaction('create_default_firewall_group', (tx) => this.ensure(tx, projectId));
  }

  /** No quota refuses these objects, though they count. */
  async ensure(tx: Transaction, project_id: string): Promise<void> {
    const exists = () => hasDefault(tx, project_id);
    if ((await exists()) || (await tx.lock(Locks.named(`firewall ${project_id}`), exists))) return;
    const group = {
      id: randomUUID(),
      project_id,
      name: DEFAULT_GROUP,
      description: 'Default firewall group',
      status: 'INACTIVE',
      admin_state_up: true,
      shared: false,
      ingress_firewall_policy_id: await this.#insertPolicy(tx, project_id, 'ingress', 'Ingress firewall policy'),
      egress_firewall_policy_id: await this.#insertPolicy(tx, project_id, 'egress', 'Egress firewall policy'),
    };
    await insertObjects(tx, FirewallGroupRow, [group], () => [
      tx.insert(DefaultFirewallGroupRow, [{ project_id, firewall_group_id: group.id }]),
    ]);
  }

  /** After a default group's deletion: its own policies and rules follow, unless something else uses them. */
  async deleteUnusedParts(tx: Transaction, group: FirewallGroup): Promise<void> {
    const { project_id } = group;
    for (const direction of ['ingress', 'egress'] as const) {
      const id = group[`${direction}_firewall_policy_id`];
      if (id === null) continue;
      const { policy, users, members } = await tx.lock(Locks.exclusive(FirewallPolicyRow, [id]), () => ({
        policy: tx.findOne(FirewallPolicyRow, { id, project_id, name: DEFAULT_POLICIES[direction] }),
        users: tx.rows(groupsUsing([id])),
        members: tx.find(PolicyRuleRow, { firewall_policy_id: id }),
      }));
      if (!policy || users.length > 0) continue;
      await deleteObjects(tx, FirewallPolicyRow, [id]);
      const ids = members.map(({ firewall_rule_id }) => firewall_rule_id);
      const { own, uses } = await tx.lock(Locks.exclusive(FirewallRuleRow, ids), () => ({
        own: tx.find(FirewallRuleRow, { id: ids, project_id, name: this.#rules[direction].map(({ name }) => name) }),
        uses: tx.find(PolicyRuleRow, { firewall_rule_id: ids }),
      }));
      const used = new Set(uses.map(({ firewall_rule_id }) => firewall_rule_id));
      await deleteObjects(
        tx,
        FirewallRuleRow,
        own.map((rule) => rule.id).filter((ruleId) => !used.has(ruleId)),
      );
    }
  }

  async #insertPolicy(tx: Transaction, project_id: string, direction: Direction, description: string): Promise<string> {
    const rules = this.#rules[direction].map((rule) => ({ ...rule, id: randomUUID(), project_id }));
    const policy = {
      id: randomUUID(),
      project_id,
      name: DEFAULT_POLICIES[direction],
      description,
      audited: false,
      shared: false,
    };
    await insertObjects(tx, FirewallRuleRow, rules);
    await insertObjects(tx, FirewallPolicyRow, [policy], () => [
      tx.insert(
        PolicyRuleRow,
        positioned(
          policy.id,
          rules.map(({ id }) => id),
        ),
      ),
    ]);
    return policy.id;
  }
}
