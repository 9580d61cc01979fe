import { randomUUID } from 'node:crypto';
import { InstalledPlugins } from '@deuteron/core/extensions';
import { Quotas } from '@deuteron/core/quotas';
import { Listing, type RbacRow } from '@deuteron/core/resources';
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
import { rbacPoliciesFor, type RbacPolicies, type RbacPolicy } from './rbac-policy.resource.js';
import { shareableTypes, type ShareableType } from './shareable.js';

/** MariaDB pushes the filters down into each table of the union. */
function listingOf(types: ReadonlyMap<string, ShareableType>) {
  const entriesByType = [...types].map(
    ([name, { rbac }]) =>
      sql`SELECT id, project_id, object_id, action, target_project, ${name} AS type FROM ${nameOf(rbac)}`,
  );
  return new Listing({
    entity: NetworkRbacRow,
    from: sql<RbacRow & { type: string }>`(${joined(entriesByType, sql` UNION ALL `)})`,
    select: (entries) => entries.select(['t.type as object_type', 't.target_project as target_tenant']),
  });
}

@HandlesResource()
@Injectable()
export class RbacPolicyHandler implements ResourceHandler<RbacPolicies> {
  readonly definition: RbacPolicies;
  readonly #types: ReadonlyMap<string, ShareableType>;
  readonly #listing: ReturnType<typeof listingOf>;

  constructor(
    private readonly quotas: Quotas,
    plugins: InstalledPlugins,
  ) {
    this.#types = shareableTypes(plugins.all);
    this.#listing = listingOf(this.#types);
    this.definition = rbacPoliciesFor([...this.#types.keys()]);
  }

  async read(session: Session, query: Query): Promise<RbacPolicy[]> {
    // An update's rule reads both names of the target, and must not find the old value under the one not sent.
    return (await this.#listing.rows(session, query)).map(({ target_project, ...policy }) => policy);
  }

  async create(tx: Transaction, caller: Caller, bodies: readonly CreateBody<RbacPolicies>[]): Promise<string[]> {
    const policies = bodies.map((body) => ({ ...body, id: randomUUID() }));
    const projectIds = policies.map(({ project_id }) => project_id);
    await this.quotas.admit(tx, 'rbac_policy', projectIds);
    for (const policy of policies) await (await this.#open(tx, caller, policy)).grant(policy);
    return policies.map(({ id }) => id);
  }

  async update(tx: Transaction, caller: Caller, policy: RbacPolicy, patch: UpdateBody<RbacPolicies>): Promise<void> {
    const successor = { ...policy, ...patch };
    if (successor.target_tenant === policy.target_tenant) return;
    await (await this.#open(tx, caller, policy)).withdraw(policy, successor);
  }

  async delete(tx: Transaction, caller: Caller, policy: RbacPolicy): Promise<void> {
    await (await this.#open(tx, caller, policy)).withdraw(policy);
  }

  #open(tx: Transaction, caller: Caller, policy: RbacPolicy): Promise<Access> {
    const type = this.#types.get(policy.object_type);
    if (!type) throw new Error(`no plugin in the registry shares ${policy.object_type}`);
    return Access.open(tx, caller, type, policy);
  }
}
