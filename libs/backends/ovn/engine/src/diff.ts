/** Turns what a batch of keys should have into edits of what Northbound has. Pure: it only reads the replica. */
import { randomUUID } from 'node:crypto';
import { ExternalId } from '@deuteron/ovn-schema';
import { messageOf } from '@deuteron/platform/runtime';
import type { Catalog } from './catalog.js';
import { compare, isEmpty, mapIn, type Content, type Difference } from './compare.js';
import { contentOf, identityOf } from './drafts.js';
import type { Cause, Key } from './keys.js';
import type { AnyKind } from './kind.js';
import type { Observed } from './observed.js';
import type { AnyRow, AnyRows, Draft, Holder, Ref, TableName } from './rows.js';

/** All the rows that one key should have. */
export interface Goal {
  readonly key: Key;
  readonly kind: AnyKind;
  readonly id: string;
  readonly cause: Cause;
  readonly drafts: readonly Draft[];
}

/** One row's set of references. */
export interface Seat {
  readonly table: TableName;
  readonly uuid: string;
  readonly column: string;
}

export interface Edit extends Difference {
  readonly key: Key;
  readonly action: 'create' | 'update' | 'delete';
  readonly table: TableName;
  readonly uuid: string;
  readonly current: AnyRow | undefined;
  readonly joins: readonly Seat[];
  readonly leaves: readonly Seat[];
}

export interface Diff {
  readonly edits: Edit[];
  readonly failures: Map<Key, string>;
}

interface Placed {
  readonly draft: Draft;
  readonly identity: string;
  readonly uuid: string;
  readonly current: AnyRow | undefined;
}

/** A goal's drafts, each paired with its row or given a new UUID, and the rows that no draft wants. */
interface Placement {
  readonly goal: Goal;
  readonly placed: Placed[];
  readonly surplus: { rows: AnyRows; row: AnyRow }[];
}

const seatIn = ({ rows, column }: Holder, uuid: string): Seat => ({ table: rows.table, uuid, column });
const revisionIn = (content: Content | undefined) => Number(mapIn(content, 'external_ids')[ExternalId.revisionNumber]);

export class Differ {
  constructor(
    private readonly catalog: Catalog,
    private readonly observed: Observed,
  ) {}

  /** A key that fails is left out, and so is any key that needs a row which only it would have made. */
  diff(goals: readonly Goal[]): Diff {
    const placements = new Map(goals.map((goal) => [goal.key, this.place(goal)]));
    const failures = new Map<Key, string>();
    for (;;) {
      const edits: Edit[] = [];
      const failedBefore = failures.size;
      for (const [key, placement] of placements) {
        try {
          edits.push(...this.editsOf(placement, (ref) => this.resolve(ref, placements)));
        } catch (error) {
          failures.set(key, messageOf(error));
          placements.delete(key);
        }
      }
      if (failures.size === failedBefore) return { edits, failures };
    }
  }

  find({ rows, id, identity }: Ref): AnyRow | undefined {
    return this.observed.existing(rows, id).find((each) => each.identity === identity)?.row;
  }

  private place(goal: Goal): Placement {
    const placement: Placement = { goal, placed: [], surplus: [] };
    for (const rows of this.catalog.rowsOf(goal.kind)) {
      const unclaimed = Map.groupBy(this.observed.existing(rows, goal.id), ({ identity }) => identity);
      for (const draft of goal.drafts.filter((each) => each.rows === rows)) {
        const identity = identityOf(draft);
        const current = unclaimed.get(identity)?.shift()?.row;
        placement.placed.push({
          draft,
          identity,
          current,
          uuid: current?._uuid ?? rows.declaration.uuid?.(goal.id) ?? randomUUID(),
        });
      }
      for (const left of unclaimed.values()) for (const { row } of left) placement.surplus.push({ rows, row });
    }
    return placement;
  }

  private resolve(ref: Ref, placements: ReadonlyMap<Key, Placement>): string {
    const key = this.catalog.keyOwning(ref.rows, ref.id);
    const placed = placements.get(key)?.placed;
    const uuid = placed
      ? placed.find(({ draft, identity }) => draft.rows === ref.rows && identity === ref.identity)?.uuid
      : this.find(ref)?._uuid;
    if (uuid === undefined) throw new Error(`it needs a ${ref.rows.table} row of ${key}, which is not in Northbound`);
    return uuid;
  }

  private editsOf({ goal, placed, surplus }: Placement, resolve: (ref: Ref) => string): Edit[] {
    return [
      ...surplus.map(({ rows, row }) => this.deletion(goal.key, rows, row)),
      ...placed.flatMap((each) => this.alignment(goal, each, resolve) ?? []),
    ];
  }

  private deletion(key: Key, rows: AnyRows, current: AnyRow): Edit {
    const uuid = current._uuid;
    const leaves = rows.heldBy.flatMap((holder) =>
      this.observed.holding(holder, uuid).map((parent) => seatIn(holder, parent._uuid)),
    );
    return { key, action: 'delete', table: rows.table, uuid, current, columns: {}, keys: {}, joins: [], leaves };
  }

  private alignment(
    { key, cause }: Goal,
    { draft, uuid, current }: Placed,
    resolve: (ref: Ref) => string,
  ): Edit | undefined {
    const { rows } = draft;
    const ownership = this.catalog.ownership(rows);
    const wanted = contentOf(draft, ownership, resolve);
    if (cause !== 'operator' && revisionIn(current) > revisionIn(wanted)) {
      throw new Error(
        `its ${rows.table} has revision ${revisionIn(current)} and SQL only ${revisionIn(wanted)}. ` +
          'If SQL was restored from a backup, "deuteron ovn sync --apply" takes Northbound back to it',
      );
    }
    const difference = this.supportedPart(rows.table, compare(rows, ownership, current, wanted));
    const { joins, leaves } = this.moves(draft, uuid, resolve);
    if (current && isEmpty(difference) && joins.length + leaves.length === 0) return undefined;
    return {
      key,
      action: current ? 'update' : 'create',
      table: rows.table,
      uuid,
      current,
      ...difference,
      joins,
      leaves,
    };
  }

  /** A column that an older OVN lacks reads as empty for ever, which is no difference. */
  private supportedPart(table: TableName, { columns, keys }: Difference): Difference {
    const supported = <T>(byColumn: Record<string, T>) =>
      Object.fromEntries(Object.entries(byColumn).filter(([column]) => this.observed.supports(table, column)));
    return { columns: supported(columns), keys: supported(keys) };
  }

  /** Sets that belong to others keep the row, if someone has put it there. */
  private moves(
    { rows, parents }: Draft,
    uuid: string,
    resolve: (ref: Ref) => string,
  ): { joins: Seat[]; leaves: Seat[] } {
    const joins: Seat[] = [];
    const leaves: Seat[] = [];
    for (const holder of rows.heldBy) {
      const wanted = new Set(parents.filter((parent) => parent.holder === holder).map(({ ref }) => resolve(ref)));
      for (const parent of this.observed.holding(holder, uuid)) {
        const stays = wanted.delete(parent._uuid) || this.observed.ownerOf(holder.rows, parent) === undefined;
        if (!stays) leaves.push(seatIn(holder, parent._uuid));
      }
      for (const parent of wanted) joins.push(seatIn(holder, parent));
    }
    return { joins, leaves };
  }
}
