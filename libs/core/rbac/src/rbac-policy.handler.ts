import { randomUUID } from 'node:crypto';
import { Quotas } from '@deuteron/core/quotas';
import { Listing } from '@deuteron/core/resources';
import { NetworkRbacRow } from '@deuteron/model';
import { joined, nameOf, sql, type Session, type Transaction } from '@deuteron/platform/database';
import {
  HandlesResource,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateBody,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { Access } from './access.js';
import { rbacPolicies, type RbacPolicy } from './rbac-policy.resource.js';
import { OBJECT_TYPES, SHAREABLE, type ObjectType } from './shareable.js';

const entriesByType = OBJECT_TYPES.map(
  (type) => sql`
    SELECT id, project_id, object_id, action, target_project, ${type} AS type FROM ${nameOf(SHAREABLE[type].rbac)}`,
);

/** MariaDB pushes the filters down into each table of the union. */
const listing = new Listing<NetworkRbacRow, { object_type: ObjectType; target_tenant: string }>({
  entity: NetworkRbacRow,
  from: sql`(${joined(entriesByType, sql` UNION ALL `)})`,
  columns: () => ({ object_type: sql`t.type`, target_tenant: sql`t.target_project` }),
});

@HandlesResource()
@Injectable()
export class RbacPolicyHandler implements ResourceHandler<typeof rbacPolicies> {
  readonly definition = rbacPolicies;

  constructor(private readonly quotas: Quotas) {}

  async read(session: Session, query: Query): Promise<RbacPolicy[]> {
    // An update's rule reads both names of the target, and must not find the old value under the one not sent.
    return (await listing.rows(session, query)).map(({ target_project, ...policy }) => policy);
  }

  async create(tx: Transaction, caller: Caller, bodies: readonly CreateBody<typeof rbacPolicies>[]): Promise<string[]> {
    const policies = bodies.map((body) => ({ ...body, id: randomUUID() }));
    const projectIds = policies.map(({ project_id }) => project_id);
    await this.quotas.admit(tx, 'rbac_policy', projectIds);
    for (const policy of policies) await (await Access.open(tx, caller, policy)).grant(policy);
    return policies.map(({ id }) => id);
  }

  async update(
    tx: Transaction,
    caller: Caller,
    policy: RbacPolicy,
    patch: UpdateBody<typeof rbacPolicies>,
  ): Promise<void> {
    const successor = { ...policy, ...patch };
    if (successor.target_tenant === policy.target_tenant) return;
    await (await Access.open(tx, caller, policy)).withdraw(policy, successor);
  }

  async delete(tx: Transaction, caller: Caller, policy: RbacPolicy): Promise<void> {
    await (await Access.open(tx, caller, policy)).withdraw(policy);
  }
}
