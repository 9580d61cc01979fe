import { randomUUID } from 'node:crypto';
import { Backends } from '@deuteron/core/backends';
import { culprits, grantedTo, Listing } from '@deuteron/core/resources';
import {
  GUARANTEE_TYPES,
  QOS_RULE_TABLES,
  QOS_RULE_TYPES,
  QosPolicyRbacRow,
  readQosRules,
  recordPolicyChange,
  selectFrom,
  type QosRule,
  type QosRuleRow,
  type QosRuleType,
} from '@deuteron/model';
import type { Entity, Session, Transaction } from '@deuteron/platform/database';
import {
  HandlesResource,
  type Caller,
  type Item,
  type Query,
  type ResourceDefinition,
  type ResourceHandler,
} from '@deuteron/platform/rest';
import { Injectable, type Type } from '@nestjs/common';
import { checkFitsNetwork, checkFitsPorts, checkNoServerAmong, portsUnder } from '../enforcement.js';
import { QosRuleNotFound } from '../errors.js';
import { policyLocks } from '../policies/locks.js';
import { checkAgrees } from './conflicts.js';
import { aliasesOfType, rulesOfType } from './rule.resource.js';

async function lockRules(tx: Transaction, policyId: string): Promise<QosRule[]> {
  const rulesOf = await tx.lock(policyLocks(policyId), () => readQosRules(tx, [policyId]));
  return rulesOf(policyId);
}

function listingOf(entity: Entity<QosRuleRow>) {
  return new Listing({
    entity,
    select: (rules) =>
      rules
        .innerJoin('qos_policies as policy', 'policy.id', 't.qos_policy_id')
        .select('policy.project_id as ext_parent:project_id'),
    visible: (viewer, eb) => [
      eb('policy.project_id', '=', viewer.projectId),
      grantedTo(viewer, QosPolicyRbacRow, eb.ref('policy.id')),
    ],
  });
}

/** Reads, changes and deletes rules of one type, whichever path they were reached by. */
class StoredRules implements ResourceHandler {
  readonly #listing: ReturnType<typeof listingOf>;

  constructor(
    protected readonly type: QosRuleType,
    readonly definition: ResourceDefinition,
    private readonly backends: Backends,
  ) {
    this.#listing = listingOf(QOS_RULE_TABLES[type]);
  }

  read(session: Session, query: Query): Promise<Item[]> {
    return this.#listing.rows(session, query);
  }

  async update(tx: Transaction, caller: Caller, { id, qos_policy_id }: Item, patch: Item): Promise<void> {
    const policyId = String(qos_policy_id);
    const rules = await lockRules(tx, policyId);
    const current = rules.find((rule) => rule.id === id);
    if (!current) throw new QosRuleNotFound(String(id));
    const changed = Object.assign(current, patch);
    checkAgrees(
      changed,
      rules.filter((rule) => rule !== current),
    );
    await tx.update(QOS_RULE_TABLES[this.type], { id: current.id }, patch);
    await this.applyChange(tx, caller, policyId, [changed]);
  }

  async delete(tx: Transaction, caller: Caller, { id, qos_policy_id }: Item): Promise<void> {
    const policyId = String(qos_policy_id);
    await tx.lock(policyLocks(policyId), () => tx.delete(QOS_RULE_TABLES[this.type], { id: String(id) }));
    await this.applyChange(tx, caller, policyId, []);
  }

  /** Checks that the policy's networks and ports can take the rules that were written, and records the change. */
  protected async applyChange(
    tx: Transaction,
    caller: Caller,
    policyId: string,
    written: readonly QosRule[],
  ): Promise<void> {
    const networks = await tx.rows(
      selectFrom('qos_network_policy_bindings')
        .innerJoin('networks', 'id', 'network_id')
        .select(['id', 'project_id'])
        .where('policy_id', '=', policyId),
    );
    const ports = await portsUnder(
      tx,
      policyId,
      networks.map(({ id }) => id),
    );
    checkFitsPorts(this.backends, caller, written, ports);
    if (networks.length > 0) checkFitsNetwork(this.backends, written, culprits(caller, 'network', networks));
    if (GUARANTEE_TYPES.some((type) => type === this.type)) checkNoServerAmong(caller, ports);
    recordPolicyChange(tx, policyId);
  }
}

class PolicyRules extends StoredRules {
  async create(tx: Transaction, caller: Caller, bodies: readonly Item[], qos_policy_id: string): Promise<string[]> {
    const existing = await lockRules(tx, qos_policy_id);
    const added = bodies.map((body) => ({ ...body, id: randomUUID(), qos_policy_id, type: this.type }) as QosRule);
    added.forEach((rule, index) => checkAgrees(rule, [...existing, ...added.slice(0, index)]));
    await tx.insert(QOS_RULE_TABLES[this.type], added);
    await this.applyChange(tx, caller, qos_policy_id, added);
    return added.map(({ id }) => id);
  }
}

/** Handlers are discovered by their class, so each resource gets one of its own. */
function provider(Base: typeof StoredRules, type: QosRuleType, definition: ResourceDefinition): Type<ResourceHandler> {
  @HandlesResource()
  @Injectable()
  class RulesHandler extends Base {
    constructor(backends: Backends) {
      super(type, definition, backends);
    }
  }
  return RulesHandler;
}

export const RULE_HANDLERS = QOS_RULE_TYPES.flatMap((type) => [
  provider(PolicyRules, type, rulesOfType(type)),
  ...(type === 'packet_rate_limit' ? [] : [provider(StoredRules, type, aliasesOfType(type))]),
]);
