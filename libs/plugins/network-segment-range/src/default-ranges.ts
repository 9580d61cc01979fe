import { randomUUID } from 'node:crypto';
import { SegmentRanges, SegmentTypes } from '@deuteron/core/networks';
import { deleteObjects, insertObjects, Locks, SegmentRangeRow } from '@deuteron/model';
import { Database, type Transaction } from '@deuteron/platform/database';
import { Features } from '@deuteron/platform/rest';
import { Task } from '@deuteron/platform/runtime';
import { Injectable, type BeforeApplicationShutdown, type OnApplicationBootstrap } from '@nestjs/common';
import { segmentRanges } from './segment-range.resource.js';

type Extent = Pick<SegmentRangeRow, 'network_type' | 'physical_network' | 'minimum' | 'maximum'>;

function keyOf({ network_type, physical_network, minimum, maximum }: Extent): string {
  return [network_type, physical_network.toLowerCase(), minimum, maximum].join();
}

/** Shows the configured ranges in the API. Ids are handed out by the configuration itself, so nothing waits for this. */
@Injectable()
export class DefaultRanges implements OnApplicationBootstrap, BeforeApplicationShutdown {
  readonly #task: Task;

  constructor(
    db: Database,
    private readonly features: Features,
    private readonly ranges: SegmentRanges,
    private readonly types: SegmentTypes,
  ) {
    this.#task = new Task('default ranges', () => db.transaction('store_default_ranges', (tx) => this.#store(tx)));
  }

  onApplicationBootstrap(): void {
    if (this.features.serves(segmentRanges)) this.#task.start();
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.#task.stop();
  }

  async #store(tx: Transaction): Promise<void> {
    const configured = this.ranges.configured
      .filter(({ network_type }) => this.types.enabled.includes(network_type))
      .map((range) => ({ ...range, physical_network: range.physical_network ?? '' }));
    const missing = new Map(configured.map((range) => [keyOf(range), range]));
    const stored = await tx.lock(Locks.named('segment_ranges'), () => tx.find(SegmentRangeRow, { default: true }));
    const stale = stored.filter((range) => !missing.delete(keyOf(range))).map(({ id }) => id);
    await deleteObjects(tx, SegmentRangeRow, stale);
    await insertObjects(
      tx,
      SegmentRangeRow,
      Array.from(missing.values(), (range) => ({ ...range, id: randomUUID(), default: true, shared: true })),
    );
  }
}
