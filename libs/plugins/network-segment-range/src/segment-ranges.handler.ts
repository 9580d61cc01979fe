import { randomUUID } from 'node:crypto';
import { SegmentTypes } from '@deuteron/core/networks';
import { Listing } from '@deuteron/core/resources';
import {
  deleteObjects,
  insertObjects,
  Locks,
  MAX_SEGMENT_ID,
  SegmentRangeRow,
  selectFrom,
  updateObject,
} from '@deuteron/model';
import { sql, type Locking, type Session, type Transaction } from '@deuteron/platform/database';
import {
  BadRequest,
  HandlesResource,
  wants,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateBody,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import {
  NetworkSegmentRangeDefaultReadOnly,
  NetworkSegmentRangeNetTypeNotSupported,
  NetworkSegmentRangeOverlaps,
  NetworkSegmentRangeReferencedByProject,
  NetworkTunnelRangeError,
  NetworkVlanRangeError,
  segmentRanges,
  type SegmentRange,
} from './segment-range.resource.js';

type NewRange = CreateBody<typeof segmentRanges>;
type Extent = Pick<SegmentRange, 'id' | 'network_type' | 'physical_network' | 'minimum' | 'maximum'>;

/** A range of tunnel ids may hold sixteen million. */
const MOST_AVAILABLE_SHOWN = 100_000;

const listing = new Listing({
  entity: SegmentRangeRow,
  // The columns allow null, but every writer sets both.
  select: (ranges) => ranges.select(['t.minimum', 't.maximum']).$narrowType<{ minimum: number; maximum: number }>(),
  visible: (viewer, eb) => [eb.or([eb('t.project_id', '=', viewer.projectId), eb('t.shared', '=', true)])],
});

async function usesOf(session: Session, ids: readonly string[]) {
  const uses = await session.rows(
    selectFrom('network_segment_ranges as r')
      .innerJoin('networksegments as segment', (join) =>
        join
          .onRef('segment.network_type', '=', 'r.network_type')
          .on(sql<boolean>`COALESCE(segment.physical_network, '') = BINARY r.physical_network`)
          .onRef('segmentation_id', '>=', 'minimum')
          .onRef('segmentation_id', '<=', 'maximum'),
      )
      .innerJoin('networks as network', 'network.id', 'segment.network_id')
      .select(['r.id as range_id', 'segmentation_id', 'network.project_id'])
      .where('r.id', 'in', ids)
      .$narrowType<{ segmentation_id: number }>(),
  );
  return Map.groupBy(uses, ({ range_id }) => range_id);
}

function availableIn({ minimum, maximum }: Extent, used: SegmentRange['used']): number[] {
  const available: number[] = [];
  for (let id = minimum; id <= maximum && available.length < MOST_AVAILABLE_SHOWN; id++)
    if (!(id in used)) available.push(id);
  return available;
}

async function checkExtent(
  tx: Transaction,
  { id, network_type, physical_network, minimum, maximum }: Extent,
): Promise<void> {
  const limit = MAX_SEGMENT_ID[network_type];
  if (minimum > maximum || maximum > limit) {
    const Refusal = network_type === 'vlan' ? NetworkVlanRangeError : NetworkTunnelRangeError;
    throw new Refusal(`The minimum (${minimum}) and maximum (${maximum}) must be in order, and at most ${limit}.`);
  }
  const other = await tx.lock(Locks.named('segment_ranges'), () =>
    tx.row(
      selectFrom('network_segment_ranges')
        .select('id')
        .where('default', '=', false)
        .where('id', '<>', id)
        .where('network_type', '=', network_type)
        .where('physical_network', '=', physical_network)
        .where('minimum', '<=', maximum)
        .where('maximum', '>=', minimum)
        .limit(1),
    ),
  );
  if (other) throw new NetworkSegmentRangeOverlaps(other.id);
}

/** A range may only give up the ids that no network uses. */
function checkRelease(range: SegmentRange, keeps: (id: number) => boolean): void {
  if (range.default) throw new NetworkSegmentRangeDefaultReadOnly(range.id);
  const lost = Object.keys(range.used).find((id) => !keeps(Number(id)));
  if (lost !== undefined) throw new NetworkSegmentRangeReferencedByProject(range.id, lost);
}

@HandlesResource()
@Injectable()
export class SegmentRangesHandler implements ResourceHandler<typeof segmentRanges> {
  readonly definition = segmentRanges;

  constructor(private readonly types: SegmentTypes) {}

  async read(session: Session, query: Query): Promise<SegmentRange[]> {
    const rows = await listing.rows(session, query);
    const uses = await usesOf(session, wants(query, 'used', 'available') ? rows.map(({ id }) => id) : []);
    return rows.map((row) => {
      const used = Object.fromEntries((uses.get(row.id) ?? []).map((use) => [use.segmentation_id, use.project_id]));
      return { ...row, used, available: wants(query, 'available') ? availableIn(row, used) : [] };
    });
  }

  lock(id: string): Locking {
    return Locks.revise(SegmentRangeRow, [id]);
  }

  async create(tx: Transaction, _caller: Caller, bodies: readonly NewRange[]): Promise<string[]> {
    const ids: string[] = [];
    for (const body of bodies) ids.push(await this.#create(tx, body));
    return ids;
  }

  async update(
    tx: Transaction,
    _caller: Caller,
    range: SegmentRange,
    patch: UpdateBody<typeof segmentRanges>,
  ): Promise<void> {
    const after = { ...range, ...patch };
    checkRelease(range, (id) => after.minimum <= id && id <= after.maximum);
    await checkExtent(tx, after);
    await updateObject(tx, SegmentRangeRow, range.id, patch);
  }

  async delete(tx: Transaction, _caller: Caller, range: SegmentRange): Promise<void> {
    checkRelease(range, () => false);
    await deleteObjects(tx, SegmentRangeRow, [range.id]);
  }

  async #create(tx: Transaction, body: NewRange): Promise<string> {
    const numbered = this.types.enabled.filter((type) => type !== 'flat' && type !== 'local');
    const network_type = numbered.find((type) => type === body.network_type);
    if (!network_type) throw new NetworkSegmentRangeNetTypeNotSupported(numbered);
    if (network_type === 'vlan' && body.physical_network === '')
      throw new BadRequest('A range of VLANs needs a physical_network.');
    if (!body.shared && body.project_id === '') throw new BadRequest('A range that is not shared needs a project_id.');
    const range = {
      ...body,
      id: randomUUID(),
      default: false,
      network_type,
      project_id: body.shared ? null : body.project_id,
      physical_network: network_type === 'vlan' ? body.physical_network : '',
    };
    await checkExtent(tx, range);
    await insertObjects(tx, SegmentRangeRow, [range]);
    return range.id;
  }
}
