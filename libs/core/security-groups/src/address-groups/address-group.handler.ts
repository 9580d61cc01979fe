import { randomUUID } from 'node:crypto';
import { Quotas } from '@deuteron/core/quotas';
import { childrenOf, culprits, grantedTo, Listing, ownOrGranted } from '@deuteron/core/resources';
import {
  AddressGroupMemberRow,
  AddressGroupRbacRow,
  AddressGroupRow,
  deleteObjects,
  insertObjects,
  Locks,
  SecurityGroupRuleRow,
  selectFrom,
  updateObject,
} from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import {
  action,
  HandlesResource,
  wants,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateBody,
} from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import {
  AddressesAlreadyExist,
  addressesBody,
  AddressesNotFound,
  AddressGroupInUse,
  addressGroups,
  type AddressGroup,
} from './address-group.resource.js';
import { AddressGroupLimits } from './limits.js';

const listing = new Listing({
  entity: AddressGroupRow,
  select: (table, viewer) => table.select(grantedTo(viewer, AddressGroupRbacRow).as('shared')),
  visible: ownOrGranted(AddressGroupRbacRow),
});

function members(address_group_id: string, addresses: readonly string[]): AddressGroupMemberRow[] {
  return addresses.map((address) => ({ address, address_group_id }));
}

async function deleteGroups(
  tx: Transaction,
  caller: Caller,
  ids: readonly string[],
  noNewReferences: Locking,
): Promise<void> {
  const naming = await tx.lock(noNewReferences, () => tx.find(SecurityGroupRuleRow, { remote_address_group_id: ids }));
  const used = naming[0]?.remote_address_group_id;
  const rules = naming.filter(({ remote_address_group_id }) => remote_address_group_id === used);
  if (used) throw new AddressGroupInUse(used, culprits(caller, 'security group rule', rules));
  await deleteObjects(tx, AddressGroupRow, ids);
}

async function addressesInProject(session: Session, projectId: string | null): Promise<number> {
  const row = await session.row(
    selectFrom('address_groups')
      .innerJoin('address_associations', 'address_group_id', 'id')
      .select(({ fn }) => fn.countAll<number>().as('total'))
      .where('project_id', '=', projectId),
  );
  return row?.total ?? 0;
}

@HandlesResource()
@Injectable()
export class AddressGroupHandler implements ResourceHandler<typeof addressGroups> {
  readonly definition = addressGroups;
  readonly undoBulk = {
    lock: (ids: readonly string[]) => Locks.revise(AddressGroupRow, ids),
    delete(tx: Transaction, caller: Caller, groups: readonly AddressGroup[]) {
      const ids = groups.map(({ id }) => id);
      return deleteGroups(tx, caller, ids, Locks.noNewReferencesToAll(AddressGroupRow, ids));
    },
  };

  readonly actions = {
    add_addresses: action({
      body: addressesBody,
      run: async (tx, _caller, group: AddressGroup, { addresses }) => {
        const held = new Set(group.addresses);
        const repeated = addresses.filter((address) => held.has(address));
        if (repeated.length > 0) throw new AddressesAlreadyExist(group.id, repeated);
        this.#limits.check('max_group_addresses', held.size + addresses.length, held.size);
        await this.#admitAddresses(tx, group.project_id, addresses.length);
        await tx.insert(AddressGroupMemberRow, members(group.id, addresses));
      },
    }),
    remove_addresses: action({
      body: addressesBody,
      async run(tx, _caller, group: AddressGroup, { addresses }) {
        const held = new Set(group.addresses);
        const absent = addresses.filter((address) => !held.has(address));
        if (absent.length > 0) throw new AddressesNotFound(group.id, absent);
        await tx.delete(AddressGroupMemberRow, { address_group_id: group.id, address: addresses });
      },
    }),
  };

  readonly #limits: AddressGroupLimits;

  constructor(
    private readonly quotas: Quotas,
    config: Config,
  ) {
    this.#limits = config.get(AddressGroupLimits);
  }

  async read(session: Session, query: Query): Promise<AddressGroup[]> {
    const rows = await listing.rows(session, query);
    const ids = wants(query, 'addresses') ? rows.map(({ id }) => id) : [];
    const membersOf = await childrenOf(session, AddressGroupMemberRow, 'address_group_id', ids);
    return rows.map((row) => ({
      ...row,
      shared: Boolean(row.shared),
      addresses: membersOf(row.id).map(({ address }) => address),
    }));
  }

  lock(id: string): Locking {
    return Locks.revise(AddressGroupRow, [id]);
  }

  async create(
    tx: Transaction,
    _caller: Caller,
    bodies: readonly CreateBody<typeof addressGroups>[],
  ): Promise<string[]> {
    const groups = bodies.map((body) => ({ ...body, id: randomUUID() }));
    for (const { addresses } of groups) this.#limits.check('max_group_addresses', addresses.length);
    await this.quotas.admitWithoutQuota(
      tx,
      AddressGroupRow,
      groups.map(({ project_id }) => project_id),
    );
    for (const [projectId, own] of Map.groupBy(groups, ({ project_id }) => project_id))
      await this.#admitAddresses(tx, projectId, own.flatMap(({ addresses }) => addresses).length);
    const rows = groups.flatMap(({ id, addresses }) => members(id, addresses));
    await insertObjects(tx, AddressGroupRow, groups, () => [tx.insert(AddressGroupMemberRow, rows)]);
    return groups.map(({ id }) => id);
  }

  update(
    tx: Transaction,
    _caller: Caller,
    { id }: AddressGroup,
    patch: UpdateBody<typeof addressGroups>,
  ): Promise<void> {
    return updateObject(tx, AddressGroupRow, id, patch);
  }

  delete(tx: Transaction, caller: Caller, { id }: AddressGroup): Promise<void> {
    return deleteGroups(tx, caller, [id], Locks.noNewReferences(AddressGroupRow, id));
  }

  #admitAddresses(tx: Transaction, projectId: string | null, added: number): Promise<void> {
    return this.#limits.checkInProject(tx, 'max_project_group_addresses', projectId, added, () =>
      addressesInProject(tx, projectId),
    );
  }
}
