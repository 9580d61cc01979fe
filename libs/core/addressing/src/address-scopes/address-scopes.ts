import { randomUUID } from 'node:crypto';
import { Quotas } from '@deuteron/core/quotas';
import { culprits, grantedTo, grantToEveryone, Listing, ownOrGranted } from '@deuteron/core/resources';
import type { IpVersion } from '@deuteron/ip';
import { AddressScopeRbacRow, AddressScopeRow, Locks, SubnetPoolRow } from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import {
  HandlesResource,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateBody,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import {
  AddressScopeInUse,
  addressScopes,
  AddressScopeUpdateError,
  type AddressScope,
} from './address-scope.resource.js';

const listing = new Listing({
  entity: AddressScopeRow,
  select: (table, viewer) => table.select(grantedTo(viewer, AddressScopeRbacRow).as('shared')),
  visible: ownOrGranted(AddressScopeRbacRow),
});

@HandlesResource()
@Injectable()
export class AddressScopes implements ResourceHandler<typeof addressScopes> {
  readonly definition = addressScopes;

  constructor(private readonly quotas: Quotas) {}

  async read(session: Session, query: Query): Promise<AddressScope[]> {
    const rows = await listing.rows(session, query);
    return rows.map((row) => ({ ...row, ip_version: row.ip_version as IpVersion, shared: Boolean(row.shared) }));
  }

  /** Writers of pools lock their scope too, so none can join between a check and a delete. */
  lock(id: string): Locking {
    return Locks.addressScope(id);
  }

  async create(
    tx: Transaction,
    _caller: Caller,
    bodies: readonly CreateBody<typeof addressScopes>[],
  ): Promise<string[]> {
    const scopes = bodies.map((body) => ({ ...body, id: randomUUID() }));
    await this.quotas.admitWithoutQuota(
      tx,
      AddressScopeRow,
      scopes.map(({ project_id }) => project_id),
    );
    await tx.insert(AddressScopeRow, scopes);
    for (const scope of scopes) if (scope.shared) await grantToEveryone(tx, AddressScopeRbacRow, scope, true);
    return scopes.map(({ id }) => id);
  }

  async update(
    tx: Transaction,
    _caller: Caller,
    scope: AddressScope,
    { name, shared }: UpdateBody<typeof addressScopes>,
  ): Promise<void> {
    if (scope.shared && shared === false)
      throw new AddressScopeUpdateError(`Address scope ${scope.id} is shared, and cannot be unshared.`);
    await tx.update(AddressScopeRow, { id: scope.id }, { name });
    if (shared) await grantToEveryone(tx, AddressScopeRbacRow, scope, true);
  }

  async delete(tx: Transaction, caller: Caller, { id }: AddressScope): Promise<void> {
    const pools = await tx.find(SubnetPoolRow, { address_scope_id: id });
    if (pools.length > 0) throw new AddressScopeInUse(id, culprits(caller, 'subnet pool', pools));
    await tx.delete(AddressScopeRow, { id });
  }
}
