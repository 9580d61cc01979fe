/** Reads a batch of keys from one SQL snapshot and works out what Northbound lacks. It writes nothing. */
import type { Database, Session } from '@deuteron/platform/database';
import { messageOf, type Config } from '@deuteron/platform/runtime';
import type { Catalog } from './catalog.js';
import { Differ, PIECE_SIZE, sizeOfDraft, type Diff, type Goal } from './diff.js';
import { applyAmendments, refsOf } from './drafts.js';
import { addWork, keyOf, parseKey, workOf, type Cause, type Key, type Work } from './keys.js';
import type { AnyKind, Context, LoadContext, LoadedObject } from './kind.js';
import { LargeKey } from './large-key.js';
import { Leftovers } from './leftovers.js';
import type { Observed } from './observed.js';
import { recordedAsDeleted } from './revisions.js';
import { inReplica, RowFinder } from './row-finder.js';
import type { Draft } from './rows.js';

/** Keys up to this size always fit into a batch. The others share `PIECE_SIZE`. */
const ORDINARY_SIZE = 50;
/** Related keys beyond these go into later batches. */
const RELATED_PER_BATCH = 100;

export interface LoadedKey extends Omit<Goal, 'drafts'> {
  readonly loaded: LoadedObject;
}

export interface ReadGoal extends Goal, LoadedKey {}

/** How a key came into a batch. */
type Role = 'asked' | 'related' | 'prerequisite';

/** Whether a key may be part of this batch. One that may not is left over, to be written separately. */
export type Admission = (key: Key, role: Role) => boolean;

/** The cause of the keys that a key brings with it. */
export function derivedCause(cause: Cause): Cause {
  return cause === 'sweep' || cause === 'drift' ? cause : 'follow';
}

/** Stops as soon as it has more than one transaction can take. */
function draftsOfOnePiece(loaded: LoadedObject): Draft[] | undefined {
  const drafts: Draft[] = [];
  let size = 0;
  for (const draft of loaded.desired()) {
    size += sizeOfDraft(draft);
    if (size > PIECE_SIZE) return undefined;
    drafts.push(draft);
  }
  return applyAmendments(drafts);
}

const isThorough = (cause: Cause) => cause === 'sweep' || cause === 'operator';

export interface Plan extends Diff {
  /** The keys that the edits bring up to date: those asked for, and their prerequisites and related keys. */
  readonly goals: readonly ReadGoal[];
  /** Keys with rows in Northbound of which SQL knows nothing, not even that they were deleted. They are left alone. */
  readonly orphans: readonly ReadGoal[];
}

/** Has a say before a key is compared. */
export interface Guard {
  /** Throws if the key must not be written. */
  check(key: LoadedKey, drafts: Goal['drafts']): void;
  failed(key: LoadedKey): void;
}

export class Planner {
  readonly differ: Differ;
  /** Only a planner whose plans are written has one. */
  guard: Guard | undefined;

  constructor(
    private readonly db: Pick<Database, 'snapshot'>,
    private readonly config: Config,
    private readonly catalog: Catalog,
    private readonly observed: Observed,
  ) {
    this.differ = new Differ(catalog, observed);
  }

  /** Replaces each `<kind>+:<id>` by the object's own key and those of its dependents. */
  async expand(keys: readonly Key[]): Promise<Work> {
    const parsed = keys.map(parseKey);
    const work = workOf(
      parsed.map(({ kind, id }) => `${kind}:${id}`),
      'change',
    );
    const widened = Map.groupBy(
      parsed.filter(({ withDependents }) => withDependents),
      ({ kind }) => kind,
    );
    if (widened.size === 0) return work;
    const dependents = await this.db.snapshot((session) =>
      Promise.all(
        Array.from(widened, ([kind, group]) =>
          this.catalog.dependents(
            session,
            kind,
            group.map(({ id }) => id),
          ),
        ),
      ),
    );
    for (const key of dependents.flat()) addWork(work, key, 'follow');
    return work;
  }

  /** Plans as much as one transaction should take, and puts the rest into `leftovers`. */
  async plan(work: Work, leftovers = new Leftovers(), admits: Admission = () => true): Promise<Plan> {
    const failures = new Map<Key, string>();
    const { goals, orphans } = await this.db.snapshot(async (session) => {
      const read = await this.readClosure(session, work, { failures, leftovers, admits });
      const unknown = await this.orphansAmong(session, read);
      return { goals: read.filter((goal) => !unknown.includes(goal)), orphans: unknown };
    });
    const diff = this.differ.diff(goals);
    for (const [key, reason] of diff.failures) failures.set(key, reason);
    for (const goal of goals) if (failures.has(goal.key)) this.guard?.failed(goal);
    return { edits: diff.edits, failures, orphans, goals: goals.filter(({ key }) => !failures.has(key)) };
  }

  /** Reads one key, whatever its size, for comparing and writing in pieces. */
  readLarge(key: Key, cause: Cause): Promise<{ large: LargeKey; isOrphan: boolean }> {
    return this.db.snapshot(async (session) => {
      const [read] = await this.read(session, workOf([key], cause), { thorough: isThorough(cause), askedBy: () => [] });
      if (!read) throw new TypeError(`${key} is of no known kind`);
      const target = { key, cause, id: read.loaded.id, ...read };
      this.guard?.check(target, []);
      const orphans = await this.orphansAmong(session, [target]);
      return { large: new LargeKey(target, this.differ, this.catalog, this.observed), isOrphan: orphans.length > 0 };
    });
  }

  *relatedTo({ id, cause, loaded }: LoadedKey): Generator<[Key, Cause]> {
    // A full comparison reaches every key by itself.
    if (cause === 'sweep') return;
    // A key with the same id names more rows of the same object, so they are deleted with it.
    for (const key of loaded.related()) yield [key, parseKey(key).id === id ? cause : derivedCause(cause)];
  }

  /** Reads the keys, then the keys that those need, and so on. Most batches end after one round. */
  private async readClosure(
    session: Session,
    work: Work,
    { failures, leftovers, admits }: { failures: Map<Key, string>; leftovers: Leftovers; admits: Admission },
  ): Promise<ReadGoal[]> {
    const goals: ReadGoal[] = [];
    const finder = new RowFinder(inReplica(this.observed));
    const seen = new Set<Key>();
    const prerequisites = new Set<Key>();
    const requesters = new Map<Key, Key[]>();
    const askedBy = (key: Key) => requesters.get(key) ?? [];
    const room = { size: PIECE_SIZE, related: RELATED_PER_BATCH };
    let next = new Map<Key, Cause>();

    const bringIn = (key: Key, cause: Cause, role: Role, requester?: Key) => {
      if (role === 'prerequisite') prerequisites.add(key);
      if (seen.has(key)) return;
      if (!admits(key, role) || leftovers.large.has(key)) addWork(leftovers.separate, key, cause);
      else if (role === 'related' && !next.has(key) && room.related-- <= 0) addWork(leftovers.overflow, key, cause);
      else {
        addWork(next, key, cause);
        if (requester !== undefined) requesters.set(key, [...askedBy(key), requester]);
      }
    };

    for (const [key, cause] of work) bringIn(key, cause, 'asked');
    while (next.size > 0) {
      const round = next;
      next = new Map();
      for (const key of round.keys()) seen.add(key);
      const thorough = round.values().some(isThorough);
      for (const { kind, loaded } of await this.read(session, round, { thorough, askedBy })) {
        const key = keyOf(kind.name, loaded.id);
        const cause = round.get(key) ?? 'follow';
        try {
          const drafts = draftsOfOnePiece(loaded);
          const goal = drafts && { key, kind, id: loaded.id, cause, loaded, drafts };
          this.guard?.check({ key, kind, id: loaded.id, cause, loaded }, drafts ?? []);
          const size = goal ? this.differ.sizeOf(goal) : Infinity;
          if (size > PIECE_SIZE) leftovers.large.add(key);
          if (!goal || size > PIECE_SIZE || (size > Math.max(ORDINARY_SIZE, room.size) && !prerequisites.has(key))) {
            addWork(leftovers.separate, key, cause);
            // It comes back if a later key turns out to need its rows.
            seen.delete(key);
            continue;
          }
          if (size > ORDINARY_SIZE) room.size -= size;
          const missing = goal.drafts.flatMap(refsOf).filter((ref) => finder.uuidOf(ref) === undefined);
          const needed = new Set(missing.map(({ rows, id }) => this.catalog.keyOwning(rows, id)));
          const related = [...this.relatedTo(goal)];
          for (const other of needed) bringIn(other, derivedCause(cause), 'prerequisite', key);
          for (const [other, why] of related) bringIn(other, why, 'related', key);
          leftovers.link(key, [...needed, ...related.map(([other]) => other)]);
          goals.push(goal);
        } catch (error) {
          failures.set(key, messageOf(error));
        }
      }
    }
    return goals;
  }

  /** A key of an unknown kind has no rows. */
  private async read(
    session: Session,
    work: Work,
    batch: Omit<LoadContext, keyof Context>,
  ): Promise<{ kind: AnyKind; loaded: LoadedObject }[]> {
    const byKind = Map.groupBy(work.keys().map(parseKey), ({ kind }) => kind);
    const context = { config: this.config, observed: this.observed, ...batch };
    const reads = this.catalog.kinds.map(async (kind) => {
      const ids = byKind.get(kind.name)?.map(({ id }) => id);
      return ids ? (await kind.read(session, ids, context)).map((loaded) => ({ kind, loaded })) : [];
    });
    return (await Promise.all(reads)).flat();
  }

  private async orphansAmong<G extends LoadedKey>(session: Session, goals: readonly G[]): Promise<G[]> {
    const candidates = goals.filter(
      ({ kind, id, cause, loaded }) =>
        !loaded.exists &&
        cause !== 'change' &&
        cause !== 'operator' &&
        this.catalog.rowsOf(kind).some((rows) => this.observed.existing(rows, id).length > 0),
    );
    if (candidates.length === 0) return [];
    const deleted = await recordedAsDeleted(
      session,
      candidates.map(({ id }) => id),
    );
    return candidates.filter(({ id }) => !deleted.has(id));
  }
}
