import { randomUUID } from 'node:crypto';
import { Quotas } from '@deuteron/core/quotas';
import { Listing, ownedBy } from '@deuteron/core/resources';
import { tellAgents } from '@deuteron/model';
import { sql, type Session, type Transaction } from '@deuteron/platform/database';
import {
  HandlesResource,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { MeteringLabelRow } from './entities.js';
import { meteringLabels, type MeteringLabel } from './resources.js';

const listing = new Listing({
  entity: MeteringLabelRow,
  // The default policy still hides another project's shared label.
  visible: (viewer) => [ownedBy(viewer), sql`t.shared = TRUE`],
});

export async function readLabels(session: Session, query: Query): Promise<MeteringLabel[]> {
  return (await listing.rows(session, query)).map((row) => ({ ...row, shared: Boolean(row.shared) }));
}

@HandlesResource()
@Injectable()
export class MeteringLabelHandler implements ResourceHandler<typeof meteringLabels> {
  readonly definition = meteringLabels;
  readonly read = readLabels;

  constructor(private readonly quotas: Quotas) {}

  async create(
    tx: Transaction,
    _caller: Caller,
    bodies: readonly CreateBody<typeof meteringLabels>[],
  ): Promise<string[]> {
    const projectIds = bodies.map(({ project_id }) => project_id);
    await this.quotas.admitWithoutQuota(tx, MeteringLabelRow, projectIds);
    const labels = bodies.map((body) => ({ ...body, id: randomUUID() }));
    await tx.insert(MeteringLabelRow, labels);
    for (const { id } of labels) tellAgents(tx, { event: 'metering_label_changed', about: id });
    return labels.map(({ id }) => id);
  }

  /** No attribute may change, so a request that names one gets 400, as from Neutron. */
  update(): Promise<void> {
    return Promise.resolve();
  }

  /** Its rules go with it, by their foreign key. */
  async delete(tx: Transaction, _caller: Caller, label: MeteringLabel): Promise<void> {
    await tx.delete(MeteringLabelRow, { id: label.id });
    tellAgents(tx, { event: 'metering_label_deleted', about: label.id, label });
  }
}
