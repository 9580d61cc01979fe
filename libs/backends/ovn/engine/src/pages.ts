/** Walks the keys of every kind a page at a time. A cursor is the last key that the page before looked at. */
import type { RepairScope } from '@deuteron/bus';
import type { Database, Session } from '@deuteron/platform/database';
import type { Catalog } from './catalog.js';
import { keyOf, parseKey, type Key } from './keys.js';
import type { AnyKind } from './kind.js';
import type { Observed } from './observed.js';
import { BATCH_KEYS } from './queue.js';
import { staleIds, type StaleIds } from './revisions.js';
import { idsAfter } from './sources.js';

export interface Page {
  readonly keys: Key[];
  readonly next: string | null;
}

async function sourceIds(
  session: Session,
  { source = [], keyLength }: AnyKind,
  after: string,
  limit: number,
): Promise<readonly string[]> {
  if (typeof source !== 'string') return source.filter((id) => id > after);
  const rows = await session.rows(idsAfter(source, after, keyLength).orderBy('object.id').limit(limit));
  return rows.map(({ id }) => id);
}

const bucketOf = (id: string) => id.slice(0, 2);

export class Pager {
  /** For a kind that is being walked, the ids that had rows when it began. A page then looks at few of them. */
  private readonly owners = new Map<AnyKind, Map<string, string[]>>();

  constructor(
    private readonly db: Pick<Database, 'snapshot'>,
    private readonly catalog: Catalog,
    private readonly observed: Observed,
  ) {}

  /** A page runs on into the next kinds until it is full, so a small cloud is one page. */
  page(scope: RepairScope, cursor = ''): Promise<Page> {
    const start = parseKey(cursor);
    const first = Math.max(
      0,
      this.catalog.kinds.findIndex(({ name }) => name === start.kind),
    );
    return this.db.snapshot(async (session) => {
      const keys: Key[] = [];
      for (const kind of this.catalog.kinds.slice(first)) {
        const { ids, until } = await this.idsOf(
          session,
          scope,
          kind,
          kind.name === start.kind ? start.id : '',
          BATCH_KEYS - keys.length,
        );
        keys.push(...ids.map((id) => keyOf(kind.name, id)));
        if (keys.length === BATCH_KEYS) return { keys, next: keys.at(-1) ?? null };
        if (until !== undefined) return { keys, next: keyOf(kind.name, until) };
      }
      return { keys, next: null };
    });
  }

  private async idsOf(
    session: Session,
    scope: RepairScope,
    kind: AnyKind,
    after: string,
    limit: number,
  ): Promise<StaleIds> {
    if (scope === 'stale') return staleIds(session, kind, after, limit);
    const listed = await sourceIds(session, kind, after, limit);
    const last = listed.length === limit ? listed.at(-1) : undefined;
    const ids = [...new Set([...listed, ...this.ownersBetween(kind, after, last)])].sort();
    if (ids.length < limit) this.owners.delete(kind);
    return { ids: ids.slice(0, limit) };
  }

  private ownersBetween(kind: AnyKind, after: string, last: string | undefined): string[] {
    const walked = after === '' ? undefined : this.owners.get(kind);
    const buckets =
      walked ??
      Map.groupBy(
        this.catalog.rowsOf(kind).flatMap((rows) => [...this.observed.owners(rows)]),
        bucketOf,
      );
    this.owners.set(kind, buckets);
    return [...buckets]
      .filter(([bucket]) => bucket >= bucketOf(after) && (last === undefined || bucket <= bucketOf(last)))
      .flatMap(([, ids]) => ids.filter((id) => id > after && (last === undefined || id <= last)));
  }
}
