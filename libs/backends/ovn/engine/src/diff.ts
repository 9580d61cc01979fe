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
export interface ParentSet {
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
  readonly joins: readonly ParentSet[];
  readonly leaves: readonly ParentSet[];
}

export interface Diff {
  readonly edits: Edit[];
  readonly failures: Map<Key, string>;
}

interface MatchedDraft {
  readonly draft: Draft;
  readonly identity: string;
  readonly uuid: string;
  readonly current: AnyRow | undefined;
}

/** A goal's drafts, each paired with its row or given a new UUID, and the rows that no draft wants. */
interface Matching {
  readonly goal: Goal;
  readonly matched: MatchedDraft[];
  readonly surplus: { rows: AnyRows; row: AnyRow }[];
}

const parentSetOf = ({ rows, column }: Holder, uuid: string): ParentSet => ({ table: rows.table, uuid, column });
const revisionIn = (content: Content | undefined) => Number(mapIn(content, 'external_ids')[ExternalId.revisionNumber]);

export class Differ {
  constructor(
    private readonly catalog: Catalog,
    private readonly observed: Observed,
  ) {}

  /** A key that fails is left out, and so is any key that needs a row which only it would have made. */
  diff(goals: readonly Goal[]): Diff {
    const matchings = new Map(goals.map((goal) => [goal.key, this.match(goal)]));
    const failures = new Map<Key, string>();
    for (;;) {
      const edits: Edit[] = [];
      const failedBefore = failures.size;
      for (const [key, matching] of matchings) {
        try {
          edits.push(...this.editsOf(matching, (ref) => this.resolve(ref, matchings)));
        } catch (error) {
          failures.set(key, messageOf(error));
          matchings.delete(key);
        }
      }
      if (failures.size === failedBefore) return { edits, failures };
    }
  }

  find({ rows, id, identity }: Ref): AnyRow | undefined {
    return this.observed.existing(rows, id).find((each) => each.identity === identity)?.row;
  }

  private match(goal: Goal): Matching {
    const matching: Matching = { goal, matched: [], surplus: [] };
    for (const rows of this.catalog.rowsOf(goal.kind)) {
      const unclaimed = Map.groupBy(this.observed.existing(rows, goal.id), ({ identity }) => identity);
      for (const draft of goal.drafts.filter((each) => each.rows === rows)) {
        const identity = identityOf(draft);
        const current = unclaimed.get(identity)?.shift()?.row;
        matching.matched.push({
          draft,
          identity,
          current,
          uuid: current?._uuid ?? rows.declaration.uuid?.(goal.id) ?? randomUUID(),
        });
      }
      for (const left of unclaimed.values()) for (const { row } of left) matching.surplus.push({ rows, row });
    }
    return matching;
  }

  private resolve(ref: Ref, matchings: ReadonlyMap<Key, Matching>): string {
    const key = this.catalog.keyOwning(ref.rows, ref.id);
    const matched = matchings.get(key)?.matched;
    const uuid = matched
      ? matched.find(({ draft, identity }) => draft.rows === ref.rows && identity === ref.identity)?.uuid
      : this.find(ref)?._uuid;
    if (uuid === undefined) throw new Error(`it needs a ${ref.rows.table} row of ${key}, which is not in Northbound`);
    return uuid;
  }

  private editsOf({ goal, matched, surplus }: Matching, resolve: (ref: Ref) => string): Edit[] {
    return [
      ...surplus.map(({ rows, row }) => this.deletion(goal.key, rows, row)),
      ...matched.flatMap((each) => this.createOrUpdate(goal, each, resolve) ?? []),
    ];
  }

  private deletion(key: Key, rows: AnyRows, current: AnyRow): Edit {
    const uuid = current._uuid;
    const leaves = rows.heldBy.flatMap((holder) =>
      this.observed.holding(holder, uuid).map((parent) => parentSetOf(holder, parent._uuid)),
    );
    return { key, action: 'delete', table: rows.table, uuid, current, columns: {}, keys: {}, joins: [], leaves };
  }

  private createOrUpdate(
    { key, cause }: Goal,
    { draft, uuid, current }: MatchedDraft,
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

  /** A column that an older OVN lacks always reads as empty, which must not count as a difference. */
  private supportedPart(table: TableName, { columns, keys }: Difference): Difference {
    const supported = <T>(byColumn: Record<string, T>) =>
      Object.fromEntries(Object.entries(byColumn).filter(([column]) => this.observed.supports(table, column)));
    return { columns: supported(columns), keys: supported(keys) };
  }

  /** If another program has put the row into one of its own sets, the row is left there. */
  private moves(
    { rows, parents }: Draft,
    uuid: string,
    resolve: (ref: Ref) => string,
  ): { joins: ParentSet[]; leaves: ParentSet[] } {
    const joins: ParentSet[] = [];
    const leaves: ParentSet[] = [];
    for (const holder of rows.heldBy) {
      const wanted = new Set(parents.filter((parent) => parent.holder === holder).map(({ ref }) => resolve(ref)));
      for (const parent of this.observed.holding(holder, uuid)) {
        const stays = wanted.delete(parent._uuid) || this.observed.ownerOf(holder.rows, parent) === undefined;
        if (!stays) leaves.push(parentSetOf(holder, parent._uuid));
      }
      for (const parent of wanted) joins.push(parentSetOf(holder, parent));
    }
    return { joins, leaves };
  }
}
