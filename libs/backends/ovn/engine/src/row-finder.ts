import type { Observed } from './observed.js';
import type { AnyRows, Ref } from './rows.js';

/** Lists an object's rows of one type, each as its identity and its UUID. */
export type RowLister = (rows: AnyRows, id: string) => (readonly [identity: string, uuid: string])[];

export function inReplica(observed: Observed): RowLister {
  return (rows, id) => observed.existing(rows, id).map(({ identity, row }) => [identity, row._uuid]);
}

/** Finds the rows that references point at. It lists each object's rows once, and so does not see later changes. */
export class RowFinder {
  readonly #uuids = new Map<AnyRows, Map<string, Map<string, string>>>();

  constructor(private readonly list: RowLister) {}

  uuidOf({ rows, id, identity }: Ref): string | undefined {
    let byOwner = this.#uuids.get(rows);
    if (!byOwner) this.#uuids.set(rows, (byOwner = new Map<string, Map<string, string>>()));
    let byIdentity = byOwner.get(id);
    // Of two rows with one identity, the first is the one that is kept.
    if (!byIdentity) byOwner.set(id, (byIdentity = new Map(this.list(rows, id).reverse())));
    return byIdentity.get(identity);
  }
}
