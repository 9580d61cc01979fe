import { culprits } from '@deuteron/core/resources';
import { overlapsAnyOf, type Cidr } from '@deuteron/ip';
import { AddressScopeRow, Locks, recordChangeWithDependents, selectFrom, SubnetRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { byIds, type Caller } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { AddressScopeNotFound } from '../address-scopes/address-scope.resource.js';
import { AddressScopes } from '../address-scopes/address-scopes.js';
import {
  AddressScopePrefixConflict,
  IllegalSubnetPoolUpdate,
  NetworkAddressScopeAffinityError,
  WrongScopeVersion,
} from './errors.js';
import { blocksOf } from './prefixes.js';
import type { SubnetPool } from './subnet-pool.resource.js';

type Member = Pick<SubnetPool, 'id' | 'ip_version' | 'address_scope_id'>;

/** What an address scope asks of its pools: one IP version, no shared address, and whole networks. */
@Injectable()
export class ScopeRules {
  constructor(private readonly scopes: AddressScopes) {}

  /** A pool in another project's scope is that project's concern too, so only an administrator changes it. */
  async requireControl(tx: Transaction, caller: Caller, pool: Member): Promise<void> {
    const id = pool.address_scope_id;
    if (id === null) return;
    const scope = await tx.lock(Locks.addressScope(id), () => tx.findOne(AddressScopeRow, { id }));
    if (caller.isAdmin || scope?.project_id === caller.projectId) return;
    throw new IllegalSubnetPoolUpdate(
      `Subnet pool ${pool.id} is in another project's address scope, so only an administrator may update it.`,
    );
  }

  async requireFit(tx: Transaction, caller: Caller, pool: Member, prefixes: readonly Cidr[]): Promise<void> {
    const scopeId = pool.address_scope_id;
    if (scopeId === null) return;
    const { scopes, others } = await tx.lock(Locks.addressScope(scopeId), () => ({
      scopes: this.scopes.read(tx, byIds(caller, [scopeId])),
      others: tx.rows(
        selectFrom('subnetpools')
          .innerJoin('subnetpoolprefixes', 'subnetpool_id', 'id')
          .select(['id', 'project_id', 'cidr'])
          .where('address_scope_id', '=', scopeId)
          .where('id', '<>', pool.id),
      ),
    }));
    const [scope] = scopes;
    if (!scope) throw new AddressScopeNotFound(scopeId);
    if (scope.ip_version !== pool.ip_version) throw new WrongScopeVersion(scopeId, scope.ip_version);
    const overlaps = overlapsAnyOf(prefixes);
    const clashes = [...Map.groupBy(others, ({ id }) => id).values()]
      .filter((rows) => blocksOf(rows).some(overlaps))
      .flatMap((rows) => rows.slice(0, 1));
    if (clashes.length > 0) throw new AddressScopePrefixConflict(scopeId, culprits(caller, 'subnet pool', clashes));
  }

  /** For a pool that changes scope. Its subnets go with it, and may not leave others of their network behind. */
  async moveSubnets(tx: Transaction, pool: Member, scopeId: string | null): Promise<void> {
    const { subnets, leftBehind } = await allNamed({
      subnets: tx.find(SubnetRow, { subnetpool_id: pool.id }),
      leftBehind: tx.row(
        selectFrom('subnets as own')
          .innerJoin('subnets as other', (join) =>
            join.onRef('other.network_id', '=', 'own.network_id').onRef('other.ip_version', '=', 'own.ip_version'),
          )
          .select('other.id')
          .where('own.subnetpool_id', '=', pool.id)
          .where((eb) => eb.or([eb('other.subnetpool_id', 'is', null), eb('other.subnetpool_id', '<>', pool.id)]))
          .limit(1),
      ),
    });
    if (scopeId !== null && leftBehind) throw new NetworkAddressScopeAffinityError(pool.ip_version);
    recordChangeWithDependents(
      tx,
      'subnet',
      subnets.map(({ id }) => id),
    );
  }
}
