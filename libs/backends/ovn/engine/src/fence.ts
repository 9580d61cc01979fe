import { randomUUID } from 'node:crypto';
import { nb, NORTHBOUND } from '@deuteron/ovn-schema';
import { TransactionFailed, type Operation } from '@deuteron/platform/ovsdb';
import { Unavailable } from '@deuteron/platform/runtime';
import type { NorthboundClient, Observed } from './observed.js';

/** Keys of `NB_Global.external_ids`. */
export const WRITER_KEY = 'deuteron:writer';
/** `report` on a cloud that someone else built or whose SQL was restored, until its operator has accepted the plan; otherwise `apply`. */
export const FULL_REPAIR_KEY = 'deuteron:full-repair';

export class LeadershipLost extends Unavailable {
  constructor() {
    super(NORTHBOUND.name, 'this translator is no longer the one that writes');
  }
}

/**
 * Makes this process the only writer. An OVSDB lock is local to one member of a cluster, so two translators can each
 * hold it for a moment; a token in the database itself, which every transaction first checks, cannot be held twice.
 */
export class Fence {
  #token: string | undefined;
  #previous: string | undefined;
  /** Remembered in case `NB_Global` is lost, which would otherwise make our own cloud look like someone else's. */
  #lastMode = 'report';

  constructor(
    private readonly client: NorthboundClient,
    private readonly observed: Observed,
  ) {
    observed.table('NB_Global').onChange(({ row }) => {
      this.#lastMode = row?.external_ids[FULL_REPAIR_KEY] ?? this.#lastMode;
    });
  }

  /** Whether no other process has written its token since this one did, as far as the replica shows. */
  get intact(): boolean {
    const token = this.#externalIds?.[WRITER_KEY];
    return token !== undefined && (token === this.#token || token === this.#previous);
  }

  get reportsOnly(): boolean {
    return this.#externalIds?.[FULL_REPAIR_KEY] !== 'apply';
  }

  async acquire(newMode?: 'apply' | 'report'): Promise<void> {
    this.#previous = this.intact ? this.#externalIds?.[WRITER_KEY] : undefined;
    this.#token = randomUUID();
    const mode = newMode ?? this.#externalIds?.[FULL_REPAIR_KEY] ?? this.#lastMode;
    const externalIds = { [WRITER_KEY]: this.#token, [FULL_REPAIR_KEY]: mode };
    await this.client.transact(
      this.#externalIds
        ? [nb.exists('NB_Global', []), nb.setKeys('NB_Global', [], 'external_ids', externalIds)]
        : [nb.insert('NB_Global', { external_ids: externalIds })],
    );
    this.#previous = undefined;
  }

  acceptFullRepair(): Promise<void> {
    return this.transact([nb.setKeys('NB_Global', [], 'external_ids', { [FULL_REPAIR_KEY]: 'apply' })]);
  }

  async transact(operations: readonly Operation[]): Promise<void> {
    const guard = nb.exists('NB_Global', [['external_ids', 'includes', { [WRITER_KEY]: this.#token ?? '' }]]);
    try {
      await this.client.transact([guard, ...operations], `${WRITER_KEY}=${this.#token ?? ''}`);
    } catch (error) {
      throw error instanceof TransactionFailed && error.operation === guard ? new LeadershipLost() : error;
    }
  }

  get #externalIds() {
    return this.observed.table('NB_Global').first()?.external_ids;
  }
}
