import { randomUUID } from 'node:crypto';
import { Quotas } from '@deuteron/core/quotas';
import { EVERY_PROJECT, grantedTo, grantToEveryone, Listing, ownOrGranted } from '@deuteron/core/resources';
import {
  deleteObjects,
  insertObjects,
  Locks,
  QosDefaultPolicyRow,
  QosPolicyRbacRow,
  QosPolicyRow,
  readQosRules,
  updateObject,
} from '@deuteron/model';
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
import { someUsersOf } from '../attachments.js';
import { QoSPolicyDefaultAlreadyExists, QosPolicyInUse, QosPolicyStillShared } from '../errors.js';
import { policyLocks } from './locks.js';
import { qosPolicies, type QosPolicy } from './policy.resource.js';

const listing = new Listing({
  entity: QosPolicyRow,
  select: (policies, viewer) =>
    policies.select((eb) => [
      grantedTo(viewer, QosPolicyRbacRow).as('shared'),
      eb
        .exists(eb.selectFrom('qos_policies_default').select('qos_policy_id').whereRef('qos_policy_id', '=', 't.id'))
        .as('is_default'),
    ]),
  visible: ownOrGranted(QosPolicyRbacRow),
});

async function makeDefault(tx: Transaction, qos_policy_id: string, project_id: string): Promise<void> {
  const existing = await tx.lock(Locks.named('default QoS policy'), () =>
    tx.findOne(QosDefaultPolicyRow, { project_id }),
  );
  if (existing) throw new QoSPolicyDefaultAlreadyExists(existing.qos_policy_id);
  await tx.insert(QosDefaultPolicyRow, [{ qos_policy_id, project_id }]);
}

/** A project that uses the policy must have an entry of its own. Clients expect that of its owner too. */
async function unshare(tx: Transaction, caller: Caller, policy: QosPolicy): Promise<void> {
  const targets = (await tx.find(QosPolicyRbacRow, { object_id: policy.id })).map((entry) => entry.target_project);
  if (!targets.includes(EVERY_PROJECT)) return;
  const cutOff = await someUsersOf(tx, caller, policy.id, targets);
  if (cutOff) throw new QosPolicyStillShared(policy.id, cutOff);
  await grantToEveryone(tx, QosPolicyRbacRow, policy, false);
}

@HandlesResource()
@Injectable()
export class QosPoliciesHandler implements ResourceHandler<typeof qosPolicies> {
  readonly definition = qosPolicies;

  constructor(private readonly quotas: Quotas) {}

  async read(session: Session, query: Query): Promise<QosPolicy[]> {
    const rows = await listing.rows(session, query);
    const rulesOf = await readQosRules(session, wants(query, 'rules') ? rows.map(({ id }) => id) : []);
    return rows.map((row) => ({
      ...row,
      shared: Boolean(row.shared),
      is_default: Boolean(row.is_default),
      rules: rulesOf(row.id).map((rule) => Object.fromEntries(Object.entries(rule))),
    }));
  }

  lock(id: string): Locking {
    return policyLocks(id);
  }

  async create(tx: Transaction, _caller: Caller, bodies: readonly CreateBody<typeof qosPolicies>[]): Promise<string[]> {
    const policies = bodies.map((body) => ({ ...body, id: randomUUID() }));
    await this.quotas.admitWithoutQuota(
      tx,
      QosPolicyRow,
      policies.map(({ project_id }) => project_id),
    );
    await insertObjects(tx, QosPolicyRow, policies);
    for (const policy of policies) {
      if (policy.shared) await grantToEveryone(tx, QosPolicyRbacRow, policy, true);
      if (policy.is_default) await makeDefault(tx, policy.id, policy.project_id);
    }
    return policies.map(({ id }) => id);
  }

  async update(
    tx: Transaction,
    caller: Caller,
    policy: QosPolicy,
    patch: UpdateBody<typeof qosPolicies>,
  ): Promise<void> {
    const { name, description, shared, is_default } = patch;
    await updateObject(tx, QosPolicyRow, policy.id, { name, description });
    if (shared === true) await grantToEveryone(tx, QosPolicyRbacRow, policy, true);
    if (shared === false) await unshare(tx, caller, policy);
    if (is_default === true && !policy.is_default) await makeDefault(tx, policy.id, policy.project_id ?? '');
    if (is_default === false) await tx.delete(QosDefaultPolicyRow, { qos_policy_id: policy.id });
  }

  async delete(tx: Transaction, caller: Caller, { id }: QosPolicy): Promise<void> {
    const users = await someUsersOf(tx, caller, id);
    if (users) throw new QosPolicyInUse(id, users);
    await deleteObjects(tx, QosPolicyRow, [id]);
  }
}
