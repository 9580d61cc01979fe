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
import { inReplica, RowFinder } from './row-finder.js';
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

/** A draft with its row or a new UUID, or a row that no draft wants. */
export interface RowPair {
  readonly rows: AnyRows;
  readonly draft: Draft | undefined;
  readonly identity: string;
  readonly uuid: string;
  readonly current: AnyRow | undefined;
}

/** About the most that one transaction takes on. A row counts once, and once more for each set that holds it. */
export const PIECE_SIZE = 3000;

export const sizeOfDraft = ({ parents }: Draft): number => 1 + parents.length;

const parentSetOf = ({ rows, column }: Holder, uuid: string): ParentSet => ({ table: rows.table, uuid, column });
const revisionIn = (content: Content | undefined) => Number(mapIn(content, 'external_ids')[ExternalId.revisionNumber]);

export class Differ {
  constructor(
    private readonly catalog: Catalog,
    private readonly observed: Observed,
  ) {}

  /** A key that fails is left out, and so is any key that needs a row which only it would have made. */
  diff(goals: readonly Goal[]): Diff {
    const matchings = new Map(goals.map((goal) => [goal.key, { goal, pairs: [...this.pairs(goal)] }]));
    const failures = new Map<Key, string>();
    const existing = inReplica(this.observed);
    for (;;) {
      const finder = new RowFinder((rows, id) => {
        const planned = matchings.get(this.catalog.keyOwning(rows, id))?.pairs;
        if (!planned) return existing(rows, id);
        return planned.filter((pair) => pair.draft?.rows === rows).map(({ identity, uuid }) => [identity, uuid]);
      });
      const resolve = (ref: Ref) => {
        const uuid = finder.uuidOf(ref);
        if (uuid === undefined) throw this.missingRow(ref);
        return uuid;
      };
      const edits: Edit[] = [];
      const failedBefore = failures.size;
      for (const [key, { goal, pairs }] of matchings) {
        try {
          const deletionsFirst = [...pairs.filter(({ draft }) => !draft), ...pairs.filter(({ draft }) => draft)];
          edits.push(...deletionsFirst.flatMap((pair) => this.editOf(goal, pair, resolve) ?? []));
        } catch (error) {
          failures.set(key, messageOf(error));
          matchings.delete(key);
        }
      }
      if (failures.size === failedBefore) return { edits, failures };
    }
  }

  missingRow({ rows, id }: Ref): Error {
    return new Error(`it needs a ${rows.table} row of ${this.catalog.keyOwning(rows, id)}, which is not in Northbound`);
  }

  /** The size of what a key should have, or of what it has if that is more. Counting stops beyond `PIECE_SIZE`. */
  sizeOf({ kind, id, drafts }: Goal): number {
    const wanted = drafts.reduce((size, draft) => size + sizeOfDraft(draft), 0);
    if (wanted > PIECE_SIZE) return wanted;
    let present = 0;
    for (const rows of this.catalog.rowsOf(kind)) {
      for (const { row } of this.observed.existing(rows, id)) {
        present += this.sizeOfRow(rows, row._uuid);
        if (present > PIECE_SIZE) return present;
      }
    }
    return Math.max(wanted, present);
  }

  sizeOfRow(rows: AnyRows, uuid: string): number {
    const { heldBy } = this.catalog.ownership(rows);
    return heldBy.reduce((size, holder) => size + this.observed.holding(holder, uuid).length, 1);
  }

  *pairs(goal: Goal): Generator<RowPair> {
    for (const rows of this.catalog.rowsOf(goal.kind)) {
      const byIdentity = (sort: AnyRows) =>
        Map.groupBy(this.observed.existing(sort, goal.id), ({ identity }) => identity);
      const unclaimed = byIdentity(rows);
      const adoptable = rows.declaration.adopts && byIdentity(rows.declaration.adopts);
      for (const draft of goal.drafts) {
        if (draft.rows !== rows) continue;
        const identity = identityOf(draft);
        const current = (unclaimed.get(identity)?.shift() ?? adoptable?.get(identity)?.shift())?.row;
        const uuid = current?._uuid ?? rows.declaration.uuid?.(goal.id) ?? randomUUID();
        yield { rows, draft, identity, current, uuid };
      }
      for (const left of unclaimed.values())
        for (const { row, identity } of left) yield { rows, draft: undefined, identity, current: row, uuid: row._uuid };
    }
  }

  editOf(goal: Pick<Goal, 'key' | 'cause'>, pair: RowPair, resolve: (ref: Ref) => string): Edit | undefined {
    const { rows, draft, current } = pair;
    if (draft) return this.createOrUpdate(goal, draft, pair, resolve);
    return current && this.deletion(goal.key, rows, current);
  }

  private deletion(key: Key, rows: AnyRows, current: AnyRow): Edit {
    const uuid = current._uuid;
    const { heldBy } = this.catalog.ownership(rows);
    const leaves = heldBy.flatMap((holder) =>
      this.observed.holding(holder, uuid).map((parent) => parentSetOf(holder, parent._uuid)),
    );
    return { key, action: 'delete', table: rows.table, uuid, current, columns: {}, keys: {}, joins: [], leaves };
  }

  private createOrUpdate(
    { key, cause }: Pick<Goal, 'key' | 'cause'>,
    draft: Draft,
    { uuid, current }: RowPair,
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
    for (const holder of this.catalog.ownership(rows).heldBy) {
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
