import { randomUUID } from 'node:crypto';
import { culprits, grantedTo, Listing } from '@deuteron/core/resources';
import {
  GUARANTEE_TYPES,
  QOS_RULE_TABLES,
  QOS_RULE_TYPES,
  QosPolicyRbacRow,
  readQosRules,
  recordPolicyChange,
  type QosRule,
  type QosRuleRow,
  type QosRuleType,
} from '@deuteron/model';
import { sql, type Session, type Transaction } from '@deuteron/platform/database';
import {
  HandlesResource,
  type Caller,
  type Item,
  type Query,
  type ResourceDefinition,
  type ResourceHandler,
} from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable, type Type } from '@nestjs/common';
import { qosDriversOf, type QosDriver } from '../drivers.js';
import { checkFitsNetwork, checkFitsPorts, checkNoServerAmong, portsUnder } from '../enforcement.js';
import { QosRuleNotFound } from '../errors.js';
import { claimPolicy } from '../policies/claim.js';
import { checkAgrees } from './conflicts.js';
import { aliasesOfType, rulesOfType } from './rule.resource.js';

async function claimRules(tx: Transaction, policyId: string): Promise<QosRule[]> {
  const [, rulesOf] = await Promise.all([claimPolicy(tx, policyId), readQosRules(tx, [policyId])]);
  return rulesOf(policyId);
}

/** Reads, changes and deletes rules of one type, whichever path they were reached by. */
class StoredRules implements ResourceHandler {
  readonly #listing: Listing<QosRuleRow, { 'ext_parent:project_id': unknown }>;

  constructor(
    protected readonly type: QosRuleType,
    readonly definition: ResourceDefinition,
    private readonly drivers: readonly QosDriver[],
  ) {
    this.#listing = new Listing({
      entity: QOS_RULE_TABLES[type],
      joins: sql`JOIN qos_policies policy ON policy.id = t.qos_policy_id`,
      columns: () => ({ 'ext_parent:project_id': sql`policy.project_id` }),
      visible: (viewer) => [
        sql`policy.project_id = ${viewer.projectId}`,
        grantedTo(viewer, QosPolicyRbacRow, sql`policy.id`),
      ],
    });
  }

  read(session: Session, query: Query): Promise<Item[]> {
    return this.#listing.rows(session, query);
  }

  async update(tx: Transaction, caller: Caller, { id, qos_policy_id }: Item, patch: Item): Promise<void> {
    const policyId = String(qos_policy_id);
    const rules = await claimRules(tx, policyId);
    const current = rules.find((rule) => rule.id === id);
    if (!current) throw new QosRuleNotFound(String(id));
    const changed = Object.assign(current, patch);
    checkAgrees(
      changed,
      rules.filter((rule) => rule !== current),
    );
    await tx.update(QOS_RULE_TABLES[this.type], { id: current.id }, patch);
    await this.spread(tx, caller, policyId, [changed]);
  }

  async delete(tx: Transaction, caller: Caller, { id, qos_policy_id }: Item): Promise<void> {
    const policyId = String(qos_policy_id);
    await Promise.all([claimPolicy(tx, policyId), tx.delete(QOS_RULE_TABLES[this.type], { id: String(id) })]);
    await this.spread(tx, caller, policyId, []);
  }

  /** Lets a change reach all that the policy applies to, provided that they can take the rules that were written. */
  protected async spread(
    tx: Transaction,
    caller: Caller,
    policyId: string,
    written: readonly QosRule[],
  ): Promise<void> {
    const networks = await tx.rows<{ id: string; project_id: string | null }>(sql`
      SELECT id, project_id FROM qos_network_policy_bindings JOIN networks ON id = network_id WHERE policy_id = ${policyId}`);
    const ports = await portsUnder(
      tx,
      policyId,
      networks.map(({ id }) => id),
    );
    checkFitsPorts(this.drivers, caller, written, ports);
    if (networks.length > 0) checkFitsNetwork(written, culprits(caller, 'network', networks));
    if (GUARANTEE_TYPES.some((type) => type === this.type)) checkNoServerAmong(caller, ports);
    recordPolicyChange(tx, policyId);
  }
}

class PolicyRules extends StoredRules {
  async create(tx: Transaction, caller: Caller, bodies: readonly Item[], qos_policy_id: string): Promise<string[]> {
    const existing = await claimRules(tx, qos_policy_id);
    const added = bodies.map((body) => ({ ...body, id: randomUUID(), qos_policy_id, type: this.type }) as QosRule);
    added.forEach((rule, index) => checkAgrees(rule, [...existing, ...added.slice(0, index)]));
    await tx.insert(QOS_RULE_TABLES[this.type], added);
    await this.spread(tx, caller, qos_policy_id, added);
    return added.map(({ id }) => id);
  }
}

/** Handlers are discovered by their class, so each resource gets one of its own. */
function provider(Base: typeof StoredRules, type: QosRuleType, definition: ResourceDefinition): Type<ResourceHandler> {
  @HandlesResource()
  @Injectable()
  class RulesHandler extends Base {
    constructor(config: Config) {
      super(type, definition, qosDriversOf(config));
    }
  }
  return RulesHandler;
}

export const RULE_HANDLERS = QOS_RULE_TYPES.flatMap((type) => [
  provider(PolicyRules, type, rulesOfType(type)),
  ...(type === 'packet_rate_limit' ? [] : [provider(StoredRules, type, aliasesOfType(type))]),
]);
