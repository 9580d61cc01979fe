import { culprits } from '@deuteron/core/resources';
import { shareAddresses, type Cidr } from '@deuteron/ip';
import { AddressScopeRow, SubnetRow, recordChangeWithDependents } from '@deuteron/model';
import { sql, type Transaction } from '@deuteron/platform/database';
import { byIds, type Caller } from '@deuteron/platform/rest';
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

  async hold(tx: Transaction, { address_scope_id }: Member): Promise<void> {
    if (address_scope_id !== null) await tx.lock(this.scopes.lock(address_scope_id));
  }

  /** A pool in another project's scope is that project's concern too, so only an administrator changes it. */
  async requireControl(tx: Transaction, caller: Caller, pool: Member): Promise<void> {
    if (pool.address_scope_id === null) return;
    const [, scope] = await Promise.all([
      this.hold(tx, pool),
      tx.findOne(AddressScopeRow, { id: pool.address_scope_id }),
    ]);
    if (caller.isAdmin || scope?.project_id === caller.projectId) return;
    throw new IllegalSubnetPoolUpdate(
      `Subnet pool ${pool.id} is in another project's address scope, so only an administrator may update it.`,
    );
  }

  async requireFit(tx: Transaction, caller: Caller, pool: Member, prefixes: readonly Cidr[]): Promise<void> {
    const scopeId = pool.address_scope_id;
    if (scopeId === null) return;
    const [, [scope], others] = await Promise.all([
      this.hold(tx, pool),
      this.scopes.read(tx, byIds(caller, [scopeId])),
      tx.rows<{ id: string; project_id: string | null; cidr: string }>(sql`
        SELECT id, project_id, cidr FROM subnetpools JOIN subnetpoolprefixes ON subnetpool_id = id
        WHERE address_scope_id = ${scopeId} AND id <> ${pool.id}`),
    ]);
    if (!scope) throw new AddressScopeNotFound(scopeId);
    if (scope.ip_version !== pool.ip_version) throw new WrongScopeVersion(scopeId, scope.ip_version);
    const clashes = [...Map.groupBy(others, ({ id }) => id).values()]
      .filter((rows) => shareAddresses(blocksOf(rows), prefixes))
      .flatMap((rows) => rows.slice(0, 1));
    if (clashes.length > 0) throw new AddressScopePrefixConflict(scopeId, culprits(caller, 'subnet pool', clashes));
  }

  /** For a pool that changes scope. Its subnets go with it, and may not leave others of their network behind. */
  async moveSubnets(tx: Transaction, pool: Member, scopeId: string | null): Promise<void> {
    const [subnets, leftBehind] = await Promise.all([
      tx.find(SubnetRow, { subnetpool_id: pool.id }),
      tx.row(sql`
        SELECT 1 FROM subnets own JOIN subnets other USING (network_id, ip_version)
        WHERE own.subnetpool_id = ${pool.id} AND NOT other.subnetpool_id <=> ${pool.id} LIMIT 1`),
    ]);
    if (scopeId !== null && leftBehind) throw new NetworkAddressScopeAffinityError(pool.ip_version);
    recordChangeWithDependents(
      tx,
      'subnet',
      subnets.map(({ id }) => id),
    );
  }
}
