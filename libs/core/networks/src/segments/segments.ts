import { randomUUID } from 'node:crypto';
import {
  deleteObjects,
  FlatAllocationRow,
  insertObjects,
  mapNewSegments,
  SegmentRow,
  updateObject,
} from '@deuteron/model';
import { DuplicateKey, type Transaction } from '@deuteron/platform/database';
import { InvalidInput, quoted } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { FlatNetworkInUse, NoNetworkAvailable, TunnelIdInUse, VlanIdInUse } from '../errors.js';
import { releaseId, takeAnyId, takeId } from './segment-ids.js';
import { SegmentRanges } from './segment-ranges.js';
import { SegmentTypes, type Segment } from './segment-types.js';

type NamedSegment = Segment & { name?: string | null; description?: string };

/** The segments that carry networks, and the VLAN and tunnel ids that they hold. */
@Injectable()
export class Segments {
  constructor(
    private readonly types: SegmentTypes,
    private readonly ranges: SegmentRanges,
  ) {}

  /** Takes the first of the choices that has an id left, and completes it. */
  async reserve(tx: Transaction, choices: readonly Segment[], projectId: string | null): Promise<Segment> {
    for (const choice of choices) {
      const reserved = await this.#take(tx, choice, projectId);
      if (reserved) return reserved;
    }
    throw new NoNetworkAvailable(choices.map(({ network_type }) => network_type).join(' or '));
  }

  /** Gives a network segments that have been reserved, and resolves to their ids. */
  async attach(
    tx: Transaction,
    network_id: string,
    segments: readonly NamedSegment[],
    firstIndex = 0,
  ): Promise<string[]> {
    const rows = segments.map((segment, index) => ({
      description: null,
      ...segment,
      id: randomUUID(),
      network_id,
      segment_index: firstIndex + index,
      is_dynamic: false,
    }));
    await insertObjects(tx, SegmentRow, rows);
    await mapNewSegments(
      tx,
      rows.filter(({ physical_network }) => physical_network !== null).map(({ id }) => id),
    );
    return rows.map(({ id }) => id);
  }

  async changeVlan(tx: Transaction, row: SegmentRow, segmentation_id: number): Promise<void> {
    if (row.network_type !== 'vlan')
      throw new InvalidInput('Only the segmentation_id of a VLAN network can be changed.');
    await this.reserve(tx, [this.types.check({ ...row, segmentation_id })], null);
    await Promise.all([this.#release(tx, row), updateObject(tx, SegmentRow, row.id, { segmentation_id })]);
  }

  async remove(tx: Transaction, rows: readonly SegmentRow[]): Promise<void> {
    await Promise.all([
      ...rows.map((row) => this.#release(tx, row)),
      deleteObjects(
        tx,
        SegmentRow,
        rows.map(({ id }) => id),
      ),
    ]);
  }

  async #take(tx: Transaction, segment: Segment, projectId: string | null): Promise<Segment | undefined> {
    const { network_type, physical_network, segmentation_id } = segment;
    if (network_type === 'local') return segment;
    if (network_type === 'flat') {
      await this.#takeFlat(tx, physical_network ?? '');
      return { ...segment, segmentation_id: null };
    }
    if (physical_network !== null && !(await this.ranges.carriesVlans(tx, physical_network)))
      throw new InvalidInput(
        `Invalid vlan segment: physical_network ${quoted(physical_network)} is unknown, as it has no range of VLANs.`,
      );
    if (segmentation_id !== null) {
      if (await takeId(tx, { network_type, physical_network }, segmentation_id)) return segment;
      throw physical_network === null
        ? new TunnelIdInUse(segmentation_id)
        : new VlanIdInUse(segmentation_id, physical_network);
    }
    for (const range of await this.ranges.open(tx, network_type, physical_network, projectId)) {
      const id = await takeAnyId(tx, range);
      if (id !== undefined) return { network_type, physical_network: range.physical_network, segmentation_id: id };
    }
    return undefined;
  }

  async #takeFlat(tx: Transaction, physical_network: string): Promise<void> {
    try {
      await tx.insert(FlatAllocationRow, [{ physical_network }]);
    } catch (error) {
      throw error instanceof DuplicateKey ? new FlatNetworkInUse(physical_network) : error;
    }
  }

  async #release(tx: Transaction, { network_type, physical_network, segmentation_id }: SegmentRow): Promise<void> {
    if (network_type === 'flat') await tx.delete(FlatAllocationRow, { physical_network: physical_network ?? '' });
    if (network_type === 'vlan' || network_type === 'geneve' || network_type === 'vxlan' || network_type === 'gre') {
      await releaseId(tx, { network_type, physical_network }, segmentation_id ?? 0);
    }
  }
}
