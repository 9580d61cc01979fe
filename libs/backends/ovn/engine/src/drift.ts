import type { Change } from '@deuteron/platform/ovsdb';
import type { Catalog } from './catalog.js';
import { compare, isEmpty } from './compare.js';
import { keyOf, type Cause, type Key } from './keys.js';
import type { Observed } from './observed.js';
import type { AnyRow, AnyRows, Holder } from './rows.js';

export interface DriftListener {
  /** False while another translator writes, whose every change would look like drift. */
  isListening(): boolean;
  /** Whether the transaction in flight writes this row. Its keys are compared again when it has ended. */
  isBeingWritten(uuid: string): boolean;
  notice(key: Key, cause: Cause): void;
}

/** Names the keys that a change in Northbound may have put out of date. */
export class DriftWatcher {
  constructor(
    private readonly catalog: Catalog,
    private readonly observed: Observed,
    private readonly listener: DriftListener,
  ) {}

  start(): void {
    for (const rows of this.catalog.rows) {
      this.on(rows, (change) => this.rowChanged(rows, change));
      for (const holder of this.catalog.ownership(rows).heldBy)
        this.on(holder.rows, (change) => this.membersChanged(rows, holder, change));
    }
    for (const kind of this.catalog.kinds) {
      for (const watch of kind.parts.flatMap(({ watches = [] }) => watches)) {
        this.on(watch, (change) => {
          for (const id of watch.ids(change, this.observed)) this.listener.notice(keyOf(kind.name, id), 'follow');
        });
      }
    }
  }

  chassisChanged(): void {
    if (!this.listener.isListening()) return;
    for (const kind of this.catalog.kinds) {
      const ids = kind.parts.flatMap(({ readsChassis }) => [...(readsChassis?.(this.observed) ?? [])]);
      for (const id of ids) this.listener.notice(keyOf(kind.name, id), 'follow');
    }
  }

  private on({ table }: Pick<AnyRows, 'table'>, handle: (change: Change<AnyRow>) => void): void {
    this.observed.anyTable(table).onChange((change) => {
      if (this.listener.isListening()) handle(change);
    });
  }

  private rowChanged(rows: AnyRows, { uuid, old, row }: Change<AnyRow>): void {
    if (this.listener.isBeingWritten(uuid)) return;
    if (old && row && isEmpty(compare(rows, this.catalog.ownership(rows), old, row))) return;
    for (const version of [old, row]) this.noticeOwner(rows, version);
  }

  private membersChanged(rows: AnyRows, holder: Holder, change: Change<AnyRow>): void {
    const { added, removed } = (change as Change<Record<string, ReadonlySet<string>>>).members(holder.column);
    for (const uuid of [...added, ...removed]) {
      if (this.listener.isBeingWritten(uuid)) continue;
      const member = this.observed.anyTable(rows.table).get(uuid);
      const { nested } = rows.declaration;
      // A nested row that has left its parent no longer says whose it was.
      if (nested && (!member || nested(member))) this.noticeOwner(holder.rows, change.row);
      else this.noticeOwner(rows, member);
    }
  }

  private noticeOwner(rows: AnyRows, row: AnyRow | undefined): void {
    const id = row && this.observed.ownerOf(rows, row);
    if (id !== undefined) this.listener.notice(this.catalog.keyOwning(rows, id), 'drift');
  }
}
