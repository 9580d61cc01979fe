import { randomUUID } from 'node:crypto';
import { NetworkNotFound } from '@deuteron/core/networks';
import { Quotas } from '@deuteron/core/quotas';
import {
  childrenOf,
  cidr,
  culprits,
  grantedTo,
  grantToEveryone,
  Listing,
  ownOrGranted,
} from '@deuteron/core/resources';
import { Cidr, overlapsAnyOf, sortRanges, subtractRanges, toCidrs, versionOf, type IpVersion } from '@deuteron/ip';
import {
  deleteObjects,
  insertObjects,
  Locks,
  NetworkRow,
  recordChangeWithDependents,
  selectFrom,
  SubnetPoolPrefixRow,
  SubnetPoolRbacRow,
  SubnetPoolRow,
  SubnetRow,
  updateObject,
} from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import {
  action,
  byIds,
  HandlesResource,
  Invalid,
  InvalidInput,
  object,
  refine,
  uuid,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateBody,
  type Viewer,
} from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { AddressingLimits } from '../limits.js';
import {
  EmptySubnetPoolPrefixList,
  IllegalSubnetPoolPrefixUpdate,
  IllegalSubnetPoolUpdate,
  NotAuthorized,
  SubnetPoolDeleteError,
  SubnetPoolNotFound,
} from './errors.js';
import { blocksOf, boundsOf, compact, settleBounds } from './prefixes.js';
import { ScopeRules } from './scope-rules.js';
import { subnetPools, type SubnetPool } from './subnet-pool.resource.js';

const listing = new Listing({
  entity: SubnetPoolRow,
  select: (table, viewer) => table.select(grantedTo(viewer, SubnetPoolRbacRow).as('shared')),
  visible: ownOrGranted(SubnetPoolRbacRow),
});

const somePrefixes = object({
  prefixes: refine(subnetPools.attributes.prefixes.type, (prefixes) => {
    if (prefixes.length === 0) throw new Invalid('must not be empty');
    return prefixes;
  }),
});

async function storePrefixes(tx: Transaction, subnetpool_id: string, blocks: readonly Cidr[]): Promise<string[]> {
  const prefixes = blocks.map(String);
  await tx.replace(
    SubnetPoolPrefixRow,
    { subnetpool_id },
    prefixes.map((cidr) => ({ subnetpool_id, cidr })),
  );
  return prefixes;
}

async function prefixesInProject(session: Session, projectId: string | null): Promise<number> {
  const row = await session.row(
    selectFrom('subnetpools')
      .innerJoin('subnetpoolprefixes', 'subnetpool_id', 'id')
      .select(({ fn }) => fn.countAll<number>().as('total'))
      .where('project_id', '=', projectId),
  );
  return row?.total ?? 0;
}

async function requireSoleDefault(tx: Transaction, id: string, ip_version: IpVersion): Promise<void> {
  const defaults = await tx.lock(Locks.named('default_subnetpool'), () =>
    tx.find(SubnetPoolRow, { is_default: true, ip_version }),
  );
  const other = defaults.find((pool) => pool.id !== id);
  if (other) throw new InvalidInput(`Subnet pool ${other.id} is the default for IPv${ip_version} already.`);
}

@HandlesResource()
@Injectable()
export class SubnetPools implements ResourceHandler<typeof subnetPools> {
  readonly definition = subnetPools;

  readonly actions = {
    add_prefixes: action({
      body: somePrefixes,
      response: somePrefixes.schema,
      run: async (tx, caller, pool: SubnetPool, { prefixes }) => ({
        prefixes: await this.update(tx, caller, pool, { prefixes: [...pool.prefixes, ...prefixes] }),
      }),
    }),
    remove_prefixes: action({
      body: somePrefixes,
      response: somePrefixes.schema,
      run: async (tx, caller, pool: SubnetPool, { prefixes }) => ({
        prefixes: await this.#removePrefixes(tx, caller, pool, prefixes),
      }),
    }),
    onboard_network_subnets: action({
      body: object({ network_id: uuid() }),
      response: { type: 'array', items: object({ id: uuid(), cidr: cidr() }).schema },
      run: (tx, caller, pool: SubnetPool, { network_id }) => this.#onboard(tx, caller, pool, network_id),
    }),
  };

  readonly #limits: AddressingLimits;

  constructor(
    private readonly scopeRules: ScopeRules,
    private readonly quotas: Quotas,
    config: Config,
  ) {
    this.#limits = config.get(AddressingLimits);
  }

  async read(session: Session, query: Query): Promise<SubnetPool[]> {
    const rows = await listing.rows(session, query);
    const ids = rows.map(({ id }) => id);
    const prefixesOf = await childrenOf(session, SubnetPoolPrefixRow, 'subnetpool_id', ids);
    return rows.map((row) => ({
      ...row,
      ip_version: row.ip_version as IpVersion,
      shared: Boolean(row.shared),
      prefixes: sortRanges(blocksOf(prefixesOf(row.id))).map(String),
      min_prefixlen: String(row.min_prefixlen),
      default_prefixlen: String(row.default_prefixlen),
      max_prefixlen: String(row.max_prefixlen),
    }));
  }

  async findDefault(session: Session, viewer: Viewer, version: IpVersion): Promise<SubnetPool | undefined> {
    return (await this.read(session, { viewer, filters: { is_default: [true], ip_version: [version] } }))[0];
  }

  lock(id: string): Locking {
    return [Locks.subnetPool(id), Locks.revise(SubnetPoolRow, [id])];
  }

  /** Locks a pool that a subnet is to be cut from. Its scope is locked too, so that no pool leaves it meanwhile. */
  async lockForAllocation(tx: Transaction, viewer: Viewer, id: string): Promise<SubnetPool> {
    const [pool] = await tx.lock(Locks.subnetPool(id), () => this.read(tx, byIds(viewer, [id])));
    if (!pool) throw new SubnetPoolNotFound(id);
    if (pool.address_scope_id !== null) await tx.lock(Locks.addressScope(pool.address_scope_id));
    return pool;
  }

  async create(tx: Transaction, caller: Caller, bodies: readonly CreateBody<typeof subnetPools>[]): Promise<string[]> {
    await this.quotas.admit(
      tx,
      'subnetpool',
      bodies.map(({ project_id }) => project_id),
    );
    const ids: string[] = [];
    for (const body of bodies) ids.push(await this.#create(tx, caller, body));
    return ids;
  }

  /** Resolves to the pool's prefixes. */
  async update(
    tx: Transaction,
    caller: Caller,
    pool: SubnetPool,
    patch: UpdateBody<typeof subnetPools>,
  ): Promise<string[]> {
    const { id, ip_version } = pool;
    const { address_scope_id = pool.address_scope_id } = patch;
    const prefixes = compact(patch.prefixes ?? pool.prefixes, ip_version);
    if (subtractRanges(compact(pool.prefixes, ip_version), prefixes).length > 0)
      throw new IllegalSubnetPoolPrefixUpdate(
        'The prefixes must cover the existing ones: use remove_prefixes instead.',
      );
    const bounds = settleBounds({ ...boundsOf(pool), ...patch }, ip_version);
    await this.#admitPrefixes(tx, pool.project_id, prefixes.length, pool.prefixes.length);
    await this.scopeRules.requireControl(tx, caller, pool);
    await this.scopeRules.requireFit(tx, caller, { id, ip_version, address_scope_id }, prefixes);
    if (address_scope_id !== pool.address_scope_id) await this.scopeRules.moveSubnets(tx, pool, address_scope_id);

    await updateObject(tx, SubnetPoolRow, id, { ...patch, ...bounds });
    if (patch.is_default) await requireSoleDefault(tx, id, ip_version);
    return patch.prefixes ? storePrefixes(tx, id, prefixes) : pool.prefixes;
  }

  async delete(tx: Transaction, caller: Caller, { id }: SubnetPool): Promise<void> {
    const subnets = await tx.find(SubnetRow, { subnetpool_id: id });
    if (subnets.length > 0) throw new SubnetPoolDeleteError(id, culprits(caller, 'subnet', subnets));
    await deleteObjects(tx, SubnetPoolRow, [id]);
  }

  async #create(tx: Transaction, caller: Caller, body: CreateBody<typeof subnetPools>): Promise<string> {
    const [first] = body.prefixes;
    if (first === undefined) throw new EmptySubnetPoolPrefixList();
    const ip_version = versionOf(first);
    const prefixes = compact(body.prefixes, ip_version);
    const pool = { ...body, ...settleBounds(body, ip_version), id: randomUUID(), ip_version, hash: '' };
    await this.#admitPrefixes(tx, pool.project_id, prefixes.length, 0);
    await this.scopeRules.requireFit(tx, caller, pool, prefixes);

    await insertObjects(tx, SubnetPoolRow, [pool], () => [storePrefixes(tx, pool.id, prefixes)]);
    if (pool.shared) await grantToEveryone(tx, SubnetPoolRbacRow, pool, true);
    if (pool.is_default) await requireSoleDefault(tx, pool.id, ip_version);
    return pool.id;
  }

  async #removePrefixes(tx: Transaction, caller: Caller, pool: SubnetPool, prefixes: string[]): Promise<string[]> {
    const removed = compact(prefixes, pool.ip_version);
    const subnets = await tx.find(SubnetRow, { subnetpool_id: pool.id });
    const isRemoved = overlapsAnyOf(removed);
    const users = subnets.filter(({ cidr }) => isRemoved(Cidr.parse(cidr)));
    if (users.length > 0)
      throw new IllegalSubnetPoolPrefixUpdate(`The prefixes are in use by ${culprits(caller, 'subnet', users)}.`);
    const left = subtractRanges(compact(pool.prefixes, pool.ip_version), removed);
    // Each range takes at least one prefix and may take hundreds, so the ranges are counted before they are split.
    this.#limits.check('max_pool_prefixes', left.length, pool.prefixes.length);
    const blocks = toCidrs(left, pool.ip_version);
    await this.#admitPrefixes(tx, pool.project_id, blocks.length, pool.prefixes.length);
    return storePrefixes(tx, pool.id, blocks);
  }

  async #admitPrefixes(tx: Transaction, projectId: string | null, total: number, before: number): Promise<void> {
    this.#limits.check('max_pool_prefixes', total, before);
    await this.#limits.checkInProject(tx, 'max_project_pool_prefixes', projectId, total - before, () =>
      prefixesInProject(tx, projectId),
    );
  }

  /** Moves a network's subnets of the pool's IP version into the pool, which grows to cover them. */
  async #onboard(tx: Transaction, caller: Caller, pool: SubnetPool, network_id: string): Promise<object[]> {
    const { network, joining, members } = await tx.lock(Locks.revise(NetworkRow, [network_id]), () => ({
      network: tx.findOne(NetworkRow, { id: network_id }),
      joining: tx.find(SubnetRow, { network_id, ip_version: pool.ip_version }),
      members: tx.find(SubnetRow, { subnetpool_id: pool.id }),
    }));
    if (!network) throw new NetworkNotFound(network_id);
    if (!caller.isAdmin && network.project_id !== caller.projectId)
      throw new NotAuthorized(`Only the owner of network ${network_id} may move its subnets into a pool.`);
    const isTaken = overlapsAnyOf(blocksOf(members));
    const clash = joining.find(({ cidr }) => isTaken(Cidr.parse(cidr)));
    if (clash)
      throw new IllegalSubnetPoolUpdate(`Subnet ${clash.id} (${clash.cidr}) overlaps a subnet of pool ${pool.id}.`);

    const ids = joining.map(({ id }) => id);
    await this.update(tx, caller, pool, { prefixes: [...pool.prefixes, ...joining.map(({ cidr }) => cidr)] });
    await tx.lock(Locks.revise(SubnetRow, ids), () => tx.update(SubnetRow, { id: ids }, { subnetpool_id: pool.id }));
    recordChangeWithDependents(tx, 'subnet', ids);
    return joining.map(({ id, cidr }) => ({ id, cidr }));
  }
}
