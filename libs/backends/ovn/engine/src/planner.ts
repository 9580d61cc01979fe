/** Reads a batch of keys from one SQL snapshot and works out what Northbound lacks. It writes nothing. */
import type { Database, Session } from '@deuteron/platform/database';
import { messageOf, type Config } from '@deuteron/platform/runtime';
import type { Catalog } from './catalog.js';
import { Differ, type Diff, type Goal } from './diff.js';
import { applyAmendments, refsOf } from './drafts.js';
import { addWork, keyOf, parseKey, workOf, type Cause, type Key, type Work } from './keys.js';
import type { AnyKind, Context, LoadContext, LoadedObject } from './kind.js';
import type { Observed } from './observed.js';
import { recordedAsDeleted } from './revisions.js';

export interface ReadGoal extends Goal {
  readonly loaded: LoadedObject;
}

export interface Plan extends Diff {
  /** The keys that the edits bring up to date: those asked for, and their prerequisites and related keys. */
  readonly goals: readonly ReadGoal[];
  /** Keys with rows in Northbound of which SQL knows nothing, not even that they were deleted. They are left alone. */
  readonly orphans: readonly ReadGoal[];
}

export class Planner {
  readonly differ: Differ;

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

  async plan(work: Work): Promise<Plan> {
    const failures = new Map<Key, string>();
    const { goals, orphans } = await this.db.snapshot(async (session) => {
      const read = await this.readClosure(session, work, failures);
      const unknown = await this.orphansAmong(session, read);
      return { goals: read.filter((goal) => !unknown.includes(goal)), orphans: unknown };
    });
    const diff = this.differ.diff(goals);
    for (const [key, reason] of diff.failures) failures.set(key, reason);
    return { edits: diff.edits, failures, orphans, goals: goals.filter(({ key }) => !failures.has(key)) };
  }

  /** Reads the keys, then the keys that those need, and so on. Most batches end after one round. */
  private async readClosure(session: Session, work: Work, failures: Map<Key, string>): Promise<ReadGoal[]> {
    const goals: ReadGoal[] = [];
    const seen = new Set<Key>();
    const requesters = new Map<Key, Key[]>();
    const askedBy = (key: Key) => requesters.get(key) ?? [];
    for (let round = work; round.size > 0;) {
      for (const key of round.keys()) seen.add(key);
      const thorough = round.values().some((cause) => cause === 'sweep' || cause === 'operator');
      const next = new Map<Key, Cause>();
      for (const { kind, loaded } of await this.read(session, round, { thorough, askedBy })) {
        const key = keyOf(kind.name, loaded.id);
        try {
          const goal = {
            key,
            kind,
            id: loaded.id,
            cause: round.get(key) ?? 'follow',
            loaded,
            drafts: applyAmendments(loaded.desired()),
          };
          for (const [other, cause] of this.neededBy(goal)) {
            if (seen.has(other)) continue;
            addWork(next, other, cause);
            requesters.set(other, [...askedBy(other), key]);
          }
          goals.push(goal);
        } catch (error) {
          failures.set(key, messageOf(error));
        }
      }
      round = next;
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

  private *neededBy({ id, cause, drafts, loaded }: ReadGoal): Generator<[Key, Cause]> {
    const derived = cause === 'sweep' || cause === 'drift' ? cause : 'follow';
    for (const ref of drafts.flatMap(refsOf)) {
      if (!this.differ.find(ref)) yield [this.catalog.keyOwning(ref.rows, ref.id), derived];
    }
    // A full comparison reaches every key by itself.
    if (cause === 'sweep') return;
    // A key with the same id names more rows of the same object, so they are deleted with it.
    for (const key of loaded.related()) yield [key, parseKey(key).id === id ? cause : derived];
  }

  private async orphansAmong(session: Session, goals: readonly ReadGoal[]): Promise<ReadGoal[]> {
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
