import { randomUUID } from 'node:crypto';
import { Listing } from '@deuteron/core/resources';
import { DefaultStatefulnessRow, Locks } from '@deuteron/model';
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
import { defaultStatefulness, StatefulnessAlreadyExists, type DefaultStatefulness } from './statefulness.resource.js';

const listing = new Listing({ entity: DefaultStatefulnessRow });

@HandlesResource()
@Injectable()
export class StatefulnessHandler implements ResourceHandler<typeof defaultStatefulness> {
  readonly definition = defaultStatefulness;

  read(session: Session, query: Query): Promise<DefaultStatefulness[]> {
    return listing.rows(session, query);
  }

  /** One lock for all: the table's unique key does not cover the cloud's setting, whose project is null. */
  lock(): Locking {
    return Locks.named('default_statefulness');
  }

  async create(
    tx: Transaction,
    _caller: Caller,
    bodies: readonly CreateBody<typeof defaultStatefulness>[],
  ): Promise<string[]> {
    const settings = bodies.map((body) => ({ ...body, id: randomUUID() }));
    await tx.lock(this.lock());
    for (const setting of settings) {
      const { project_id } = setting;
      if (await tx.findOne(DefaultStatefulnessRow, { project_id })) throw new StatefulnessAlreadyExists(project_id);
      await tx.insert(DefaultStatefulnessRow, [setting]);
    }
    return settings.map(({ id }) => id);
  }

  update(
    tx: Transaction,
    _caller: Caller,
    { id }: DefaultStatefulness,
    patch: UpdateBody<typeof defaultStatefulness>,
  ): Promise<unknown> {
    return tx.update(DefaultStatefulnessRow, { id }, patch);
  }

  delete(tx: Transaction, _caller: Caller, { id }: DefaultStatefulness): Promise<unknown> {
    return tx.delete(DefaultStatefulnessRow, { id });
  }
}
