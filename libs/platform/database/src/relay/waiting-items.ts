import type { Peer, Pending } from './peer.js';

export interface Entry<Item> extends Pending<Item> {
  readonly row: Row<Item>;
  readonly keys: readonly [string, ...string[]];
  readonly parents: readonly string[];
  /** A project's id, or else the row's. */
  readonly turn: string | number;
  readonly sequence: number;
  failures: number;
  /** How many deliveries had succeeded when this one last failed by itself. */
  successesAtFailure?: number;
}

export interface Row<Item> {
  readonly id: number;
  readonly length: number;
  /** Those that are neither delivered nor set aside. */
  readonly entries: Set<Entry<Item>>;
  held: boolean;
}

/** Items that must go in this order, and that wait for no others. */
type Run<Item> = [Entry<Item>, ...Entry<Item>[]];

/** How much of the outbox is kept in memory. Turns are taken among these rows, and later ones wait. */
const MOST_ROWS = 10_000;
const MOST_CHARACTERS = 64_000_000;

/** The outbox rows that a relay has read, and the choice of what goes next. */
export class WaitingItems<Item> {
  readonly rows = new Map<number, Row<Item>>();
  /** Rows that have fewer items here than in SQL, or none. */
  readonly changed = new Set<Row<Item>>();
  readonly #servedAt = new Map<string | number, number>();
  #clock = 0;
  #characters = 0;
  #newestFirst = true;

  constructor(private readonly peer: Peer<Item>) {}

  get isFull(): boolean {
    return this.rows.size >= MOST_ROWS || this.#characters >= MOST_CHARACTERS;
  }

  add(id: number, items: string, held: boolean, origin: Omit<Pending<Item>, 'item'>): void {
    const row: Row<Item> = { id, length: items.length, entries: new Set(), held };
    for (const item of JSON.parse(items) as Item[]) {
      const [keys, parents] = [this.peer.keysOf(item), this.peer.parentsOf?.(item) ?? []];
      const turn = this.peer.projectOf?.(item) ?? id;
      row.entries.add({ ...origin, item, row, keys, parents, turn, sequence: ++this.#clock, failures: 0 });
    }
    this.rows.set(id, row);
    this.#characters += row.length;
    if (row.entries.size === 0) this.changed.add(row);
  }

  remove(entries: readonly Entry<Item>[]): void {
    for (const entry of entries) {
      entry.row.entries.delete(entry);
      this.changed.add(entry.row);
    }
  }

  forget(row: Row<Item>): void {
    if (this.rows.delete(row.id)) this.#characters -= row.length;
    this.changed.delete(row);
  }

  /** The items for up to `count` calls. What has failed before goes in a call of its own. */
  next(count: number, busyKeys: Iterable<string>): Entry<Item>[][] {
    const calls: Run<Item>[][] = [];
    let shared: Run<Item>[] | undefined;
    for (const run of count > 0 ? this.#inTurns(this.#runs(busyKeys)) : []) {
      const mayShare = run[0].failures === 0;
      if (mayShare && shared && shared.length < this.peer.keysPerCall) shared.push(run);
      else if (calls.length === count) break;
      else calls.push(mayShare ? (shared = [run]) : [run]);
      this.#servedAt.set(run[0].turn, ++this.#clock);
    }
    return calls.map((runs) => runs.flat().sort((a, b) => a.sequence - b.sequence));
  }

  /** The items that have failed least, to find out whether an outage is over or is only the fault of some. */
  probe(busyKeys: Iterable<string>): { entries: Entry<Item>[] | undefined; othersUntried: boolean } {
    const runs = this.#runs(busyKeys);
    const fewest = runs.reduce((least, [{ failures }]) => Math.min(least, failures), Infinity);
    const candidates = runs.filter(([{ failures }]) => failures === fewest);
    const [run] = this.#inTurns(candidates);
    if (run) this.#servedAt.set(run[0].turn, ++this.#clock);
    return { entries: run, othersUntried: fewest === 0 && candidates.length > 1 };
  }

  #runs(busyKeys: Iterable<string>): Run<Item>[] {
    const runs: Run<Item>[] = [];
    // The run that has a key's last item, or null if that item has to wait.
    const runOf = new Map<string, Run<Item> | null>();
    for (const key of busyKeys) runOf.set(key, null);
    for (const { entries, held } of this.rows.values()) {
      for (const entry of entries) {
        const earlier = entry.keys.map((key) => runOf.get(key)).filter((run) => run !== undefined);
        let [run] = earlier;
        const waits =
          held || earlier.some((each) => each !== run) || entry.parents.some((key) => runOf.get(key) === null);
        if (waits || run?.length === this.peer.itemsPerKey) run = null;
        else if (run === undefined) runs.push((run = [entry]));
        else run?.push(entry);
        for (const key of entry.keys) runOf.set(key, run);
      }
    }
    return runs;
  }

  /**
   * One run of each project in turn, beginning with those that were served longest ago. Among those not yet served, the
   * oldest and the newest come first alternately, so that a backlog of many commits does not delay the next one either.
   */
  *#inTurns(runs: readonly Run<Item>[]): Generator<Run<Item>> {
    const byTurn = Map.groupBy(runs, ([{ turn }]) => turn);
    for (const turn of this.#servedAt.keys()) if (!byTurn.has(turn)) this.#servedAt.delete(turn);
    this.#newestFirst = !this.#newestFirst;
    const servedAt = (turn: string | number) => this.#servedAt.get(turn) ?? 0;
    let queues = (this.#newestFirst ? [...byTurn].reverse() : [...byTurn])
      .sort(([a], [b]) => servedAt(a) - servedAt(b))
      .map(([, queue]) => queue);
    for (let round = 0; queues.length > 0; round++) {
      for (const queue of queues) yield* queue.slice(round, round + 1);
      queues = queues.filter((queue) => queue.length > round + 1);
    }
  }
}
