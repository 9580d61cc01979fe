import { Quotas, type QuotaResource } from '@deuteron/core/quotas';
import { Locks } from '@deuteron/model';
import type { Lock, Session, Transaction } from '@deuteron/platform/database';
import {
  byIds,
  type Caller,
  type CreateBody,
  type Item,
  type Query,
  type ResourceDefinition,
  type View,
  type Viewer,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';

/** A create as the gateway hands it over, with the id that it picked. */
export type Identified<D extends ResourceDefinition> = CreateBody<D> & { id: string; project_id: string };

/** VPN objects have no revision to lock them by, so they share 4,096 named locks. */
export function vpnLocks(ids: readonly string[]): Lock[] {
  const names = new Set(ids.map((id) => `vpn ${id.slice(0, 3)}`).toSorted());
  return [...names].map((name) => Locks.named(name));
}

/** The handler of a VPN resource in `vpnaas`. */
@Injectable()
export abstract class VpnWriter<D extends ResourceDefinition = ResourceDefinition> {
  abstract readonly definition: D;
  protected abstract readonly quota: QuotaResource;

  constructor(private readonly quotas: Quotas) {}

  abstract read(session: Session, query: Query): Promise<View<D>[]>;

  protected abstract insert(tx: Transaction, caller: Caller, body: Identified<D>): Promise<void>;

  async create(tx: Transaction, caller: Caller, bodies: readonly Identified<D>[]): Promise<string[]> {
    await this.quotas.admit(
      tx,
      this.quota,
      bodies.map(({ project_id }) => project_id),
    );
    for (const body of bodies) await this.insert(tx, caller, body);
    return bodies.map(({ id }) => id);
  }

  /** Completes a body or a patch from outside SQL, before the transaction. */
  prepare(values: Item): Promise<Item> {
    return Promise.resolve(values);
  }

  /** May refuse a create whose objects are kept nevertheless. */
  confirm?(made: readonly Item[]): void;

  /** May change the reply to an update. */
  amend?(shown: Item, patch: Item): Item;

  lock(id: string): Lock[] {
    return vpnLocks([id]);
  }

  async get(session: Session, viewer: Viewer, id: string): Promise<View<D>> {
    const [found] = await this.read(session, byIds(viewer, [id]));
    if (!found) throw new this.definition.notFound(id);
    return found;
  }
}
