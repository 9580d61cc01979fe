/** Compares and edits a key that has too many rows for one turn. Its generators yield wherever others may have a turn. */
import type { Catalog } from './catalog.js';
import { PIECE_SIZE, sizeOfDraft, type Differ, type Edit, type Goal, type RowPair } from './diff.js';
import { applyAmendments, refsOf } from './drafts.js';
import type { Key } from './keys.js';
import type { Observed } from './observed.js';
import type { LoadedKey } from './planner.js';
import { inReplica, RowFinder } from './row-finder.js';
import type { AnyRows, Draft, Ref } from './rows.js';

const SLICE_MS = 10;
/** Stands for another key's row that Northbound lacks so far. It is never written. */
const NEW_ROW = '(a new row)';

function* inSlices<T>(items: Iterable<T>, visit: (item: T) => void): Generator<void> {
  let until = performance.now() + SLICE_MS;
  for (const item of items) {
    visit(item);
    if (performance.now() < until) continue;
    yield;
    until = performance.now() + SLICE_MS;
  }
}

export class LargeKey {
  /** The keys whose rows this one refers to, and which Northbound lacks. */
  readonly prerequisites = new Set<Key>();
  /** False once `compare` has found that the key fits into a batch again. */
  isStillLarge = true;
  readonly #own = new Map<AnyRows, Map<string, RowPair>>();
  readonly #differing: RowPair[] = [];

  constructor(
    readonly target: LoadedKey,
    private readonly differ: Differ,
    private readonly catalog: Catalog,
    private readonly observed: Observed,
  ) {}

  get differingRows(): number {
    return this.#differing.length;
  }

  /** Finds the rows that differ. Nothing is written before it ends, so a key that must fail leaves no trace. */
  *compare(report?: (edit: Edit) => void): Generator<void> {
    const drafts: Draft[] = [];
    yield* inSlices(this.target.loaded.desired(), (draft) => drafts.push(draft));
    const goal: Goal = { ...this.target, drafts: applyAmendments(drafts) };
    this.isStillLarge = this.differ.sizeOf(goal) > PIECE_SIZE;
    const pairs: RowPair[] = [];
    yield* inSlices(this.differ.pairs(goal), (pair) => {
      pairs.push(pair);
      const own = this.#own.get(pair.rows) ?? new Map<string, RowPair>();
      if (pair.draft && !own.has(pair.identity)) this.#own.set(pair.rows, own.set(pair.identity, pair));
    });
    const resolve = this.#resolver((key) => {
      this.prerequisites.add(key);
      return NEW_ROW;
    });
    yield* inSlices(pairs, (pair) => {
      const edit = this.#editOf(pair, resolve);
      if (!edit) return;
      this.#differing.push(pair);
      report?.(edit);
    });
  }

  /** Groups the rows that differ into transactions. New rows come before deletions, and a held row goes before its holder. */
  *pieces(): Generator<RowPair[]> {
    const {
      wanted = [],
      held = [],
      holders = [],
    } = Object.groupBy(this.#differing, ({ draft, rows }) => {
      if (draft) return 'wanted';
      return rows.heldBy.length > 0 ? 'held' : 'holders';
    });
    const taken = new Set<RowPair>();
    let piece: RowPair[] = [];
    let size = 0;
    const take = (pair: RowPair) => {
      if (taken.has(pair)) return;
      taken.add(pair);
      piece.push(pair);
      size += pair.draft ? sizeOfDraft(pair.draft) : this.differ.sizeOfRow(pair.rows, pair.uuid);
      // A row cannot be written before the key's own rows that hold it, or that it refers to.
      for (const ref of pair.draft ? refsOf(pair.draft) : []) {
        const needed = this.#ownPair(ref);
        if (needed && !this.#rowOf(needed)) take(needed);
      }
    };
    for (const pair of wanted.concat(held, holders)) {
      take(pair);
      if (size < PIECE_SIZE) continue;
      yield piece;
      [piece, size] = [[], 0];
    }
    if (piece.length > 0) yield piece;
  }

  /** Compares with the replica as it is now, since other batches have been written since `compare`. */
  editsOf(piece: readonly RowPair[]): Edit[] {
    const resolve = this.#resolver();
    return piece.flatMap((pair) => this.#editOf(pair, resolve) ?? []);
  }

  #editOf(pair: RowPair, resolve: (ref: Ref) => string): Edit | undefined {
    return this.differ.editOf(this.target, { ...pair, current: this.#rowOf(pair) }, resolve);
  }

  #rowOf({ rows, uuid }: RowPair) {
    return this.observed.anyTable(rows.table).get(uuid);
  }

  #ownPair({ rows, id, identity }: Ref): RowPair | undefined {
    return id === this.target.id ? this.#own.get(rows)?.get(identity) : undefined;
  }

  #resolver(whenMissing?: (key: Key) => string): (ref: Ref) => string {
    const finder = new RowFinder(inReplica(this.observed));
    return (ref) => {
      const isOwn = ref.id === this.target.id && this.catalog.ownership(ref.rows).kind === this.target.kind;
      const uuid = isOwn
        ? this.#ownPair(ref)?.uuid
        : (finder.uuidOf(ref) ?? whenMissing?.(this.catalog.keyOwning(ref.rows, ref.id)));
      if (uuid === undefined) throw this.differ.missingRow(ref);
      return uuid;
    };
  }
}
