import { Hooks } from '@deuteron/core/extensions';
import { NetworkHooks, Networks, networks, type Network, type NetworkPatch } from '@deuteron/core/networks';
import { Quotas } from '@deuteron/core/quotas';
import { Locks, NetworkRow } from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import {
  HandlesResource,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateAttempt,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { NetworkLifecycle } from './network-lifecycle.js';

@HandlesResource()
@Injectable()
export class NetworksHandler implements ResourceHandler<typeof networks> {
  readonly definition = networks;

  constructor(
    private readonly service: Networks,
    private readonly lifecycle: NetworkLifecycle,
    private readonly quotas: Quotas,
    private readonly hooks: Hooks,
  ) {}

  read(session: Session, query: Query): Promise<Network[]> {
    return this.service.read(session, query);
  }

  lock(id: string): Locking {
    return Locks.revise(NetworkRow, [id]);
  }

  async create(tx: Transaction, caller: Caller, bodies: readonly CreateBody<typeof networks>[]): Promise<string[]> {
    await this.quotas.admit(
      tx,
      'network',
      bodies.map(({ project_id }) => project_id),
    );
    const ids = [];
    for (const body of bodies) ids.push(await this.lifecycle.create(tx, body, caller));
    return ids;
  }

  admitUpdate(attempt: UpdateAttempt): Promise<unknown> {
    return this.hooks.of(NetworkHooks).reduce((inner, hooks) => hooks.aroundUpdate?.(inner) ?? inner, attempt)();
  }

  update(tx: Transaction, caller: Caller, network: Network, patch: NetworkPatch): Promise<void> {
    return this.lifecycle.update(tx, caller, network, patch);
  }

  delete(tx: Transaction, caller: Caller, { id }: Network): Promise<void> {
    return this.lifecycle.delete(tx, caller, id);
  }
}
