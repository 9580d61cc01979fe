import { allNamed, currentTerm, Task, Unavailable } from '@deuteron/platform/runtime';
import type { Database } from '../database.js';
import type { Destination } from '../outbox.js';
import { Failures, type Retry } from './failures.js';
import { OutboxReader } from './outbox-reader.js';
import type { Peer } from './peer.js';
import { Progress } from './progress.js';
import { deleteSetAside, dueRows, firstRowsOf, isAnySetAside, orderKey } from './set-aside.js';
import { WaitingItems, type Entry } from './waiting-items.js';

const POLL_MS = 1000;
/** A call that takes longer gives up its place to the next, so that calls which hang cannot take them all. */
const SLOW_MS = 500;
/** Retries have places of their own, so that they never delay new items. */
const RETRIES_AT_ONCE = 4;

/** A call to the peer. Its keys stay busy until its outcome is stored. */
interface Call {
  readonly keys: readonly string[];
  readonly isRetry: boolean;
  state: 'running' | 'slow' | 'ended';
  ending?: Promise<void>;
}

/** A relay's work during one term of its lease. A pass stores outcomes, reads and starts calls; it never waits for one. */
export class RelayTerm<Item> {
  readonly #term = currentTerm();
  readonly #task: Task;
  readonly #waiting: WaitingItems<Item>;
  readonly #reader: OutboxReader<Item>;
  readonly #progress: Progress<Item>;
  readonly #failures: Failures<Item>;
  readonly #calls = new Set<Call>();
  #nextReadAt = 0;
  #anySetAside = false;
  #successes = 0;
  #outage: { readonly error: unknown } | undefined;
  #retryOrder: 'asc' | 'desc' = 'desc';

  constructor(
    private readonly db: Database,
    private readonly destination: Destination<Item>,
    private readonly peer: Peer<Item>,
    private readonly released: Set<number>,
  ) {
    this.#waiting = new WaitingItems(peer);
    this.#reader = new OutboxReader(destination.name, this.#waiting, released);
    this.#progress = new Progress(db, destination, this.#waiting);
    this.#failures = new Failures(destination.name, peer, this.#progress);
    this.#task = new Task(`relay ${destination.name}`, (stopping) => this.#pass(stopping), { everyMs: POLL_MS });
    this.#task.start();
  }

  wake(released: readonly number[]): void {
    for (const id of released) {
      const row = this.#waiting.rows.get(id);
      if (row && this.released.delete(id)) row.held = false;
    }
    this.#nextReadAt = 0;
    this.#task.wake();
  }

  async stop(): Promise<void> {
    await this.#task.stop();
    await Promise.all([...this.#calls].flatMap(({ ending }) => ending ?? []));
    const store = () => this.#progress.store({ stopping: true });
    if (!this.#term) await store();
    else if (this.#term.active) await this.#term.run(store);
  }

  /** It fails during an outage, so that its task backs off and reports the error. */
  async #pass(stopping: AbortSignal): Promise<void> {
    const ended = [...this.#calls].filter(({ state }) => state === 'ended');
    await this.#progress.store();
    for (const call of ended) this.#calls.delete(call);
    if (performance.now() >= this.#nextReadAt) await this.#read();
    if (stopping.aborted) return;
    await this.#startCalls();
    if (this.#anySetAside) await this.#startRetries();
    if (this.#waiting.rows.size === 0) this.#outage = undefined;
    if (this.#outage) throw this.#outage.error;
  }

  async #read(): Promise<void> {
    // A little early, so that the pass which the timer starts always reads.
    this.#nextReadAt = performance.now() + POLL_MS * 0.9;
    try {
      const { more, any } = await this.db.autocommit((session) =>
        allNamed({ more: this.#reader.read(session), any: isAnySetAside(session, this.destination.name) }),
      );
      // An item may have been set aside meanwhile that is not stored yet.
      this.#anySetAside = any || this.#progress.hasWrites;
      if (more) this.wake([]);
    } catch (error) {
      this.#nextReadAt = 0;
      throw error;
    }
  }

  #busyKeys(): string[] {
    return [...this.#calls].flatMap(({ keys }) => keys);
  }

  #running(): Call[] {
    return [...this.#calls].filter(({ state }) => state !== 'ended');
  }

  #choose(): Entry<Item>[][] {
    const { concurrency, mostCalls = 4 * concurrency } = this.peer;
    const calls = this.#running().filter(({ isRetry }) => !isRetry);
    const quick = calls.filter(({ state }) => state === 'running').length;
    const places = Math.min(concurrency - quick, mostCalls - calls.length);
    if (!this.#outage) return this.#waiting.next(places, this.#busyKeys());
    if (quick > 0 || places === 0) return [];
    const { entries, othersUntried } = this.#waiting.probe(this.#busyKeys());
    if (othersUntried) this.#task.wake();
    return entries ? [entries] : [];
  }

  async #startCalls(): Promise<void> {
    const chosen = this.#choose();
    const obstacleTo = await this.#lookUpSetAside(chosen.flat());
    for (const entries of chosen) {
      const behind = entries.flatMap((entry) => {
        const key = obstacleTo(entry);
        if (key !== undefined) this.#failures.keepBehind(key, entry);
        return key === undefined ? [] : entry;
      });
      this.#waiting.remove(behind);
      const free = entries.filter((entry) => entry.row.entries.has(entry));
      this.#start(entries, false, () => this.#deliver(free));
    }
  }

  /** Those that are due longest and those that have just become due go first alternately, as with new items. */
  async #startRetries(): Promise<void> {
    const places = RETRIES_AT_ONCE - this.#running().filter(({ isRetry }) => isRetry).length;
    if (places === 0) return;
    const order = this.#retryOrder;
    const due = await this.db.autocommit((session) =>
      dueRows(session, this.destination.name, order, 4 * RETRIES_AT_ONCE),
    );
    const busy = new Set(this.#busyKeys());
    const retries: Retry<Item>[] = [];
    for (const { request_id, age, ...row } of due) {
      const item = JSON.parse(row.item) as Item;
      const keys = this.peer.keysOf(item);
      if (retries.length === places || keys.some((key) => busy.has(key))) continue;
      for (const key of keys) busy.add(key);
      const origin = { requestId: request_id ?? undefined, committedAt: performance.now() - age / 1000 };
      retries.push({ ...row, ...origin, item, keys });
    }
    if (retries.length > 0) this.#retryOrder = order === 'asc' ? 'desc' : 'asc';
    await this.#lookUpSetAside(retries);
    for (const retry of retries) this.#start([retry], true, () => this.#retry(retry));
  }

  /** Deletes the postponed items that these replace. The result gives the key behind which an item has to wait, if any. */
  async #lookUpSetAside(items: readonly (Entry<Item> | Retry<Item>)[]) {
    const keysOf = ({ keys }: { keys: readonly string[] }, holdsUp: boolean) =>
      keys.map((key) => orderKey(this.destination.name, key, holdsUp));
    if (!this.#anySetAside || items.length === 0) return () => undefined;
    const replacing = new Set(items.flatMap((each) => keysOf(each, false)));
    const asked = [...replacing, ...new Set(items.flatMap((each) => keysOf(each, true)))];
    const found = await this.db.autocommit((session) => firstRowsOf(session, asked));
    const retried = new Set(items.flatMap((each) => ('id' in each ? each.id : [])));
    const replaced = found.filter(({ id, order_key }) => replacing.has(order_key) && !retried.has(id));
    if (replaced.length > 0) this.#progress.add((tx) => deleteSetAside(tx, replaced));
    const taken = new Set(found.map(({ order_key }) => order_key));
    return (entry: Entry<Item>) => keysOf(entry, true).find((key) => taken.has(key));
  }

  #start(items: readonly { keys: readonly string[] }[], isRetry: boolean, work: () => Promise<void>): void {
    const call: Call = { keys: items.flatMap(({ keys }) => keys), isRetry, state: 'running' };
    const timer = setTimeout(() => {
      call.state = 'slow';
      this.#task.wake();
    }, SLOW_MS);
    this.#calls.add(call);
    const wasOutage = this.#outage !== undefined;
    call.ending = work().finally(() => {
      clearTimeout(timer);
      call.state = 'ended';
      // While an outage lasts, the task's back-off sets the pace.
      if (!(wasOutage && this.#outage)) this.#task.wake();
    });
  }

  async #deliver(entries: readonly Entry<Item>[]): Promise<void> {
    const [first] = entries;
    if (!first) return;
    try {
      await this.peer.deliver(entries);
      this.#waiting.remove(entries);
      this.#succeeded();
    } catch (error) {
      const isAlone = entries.every(({ keys }) => keys[0] === first.keys[0]) || first.failures > 0;
      // What looks like an outage is none if the peer has taken other items since this one last failed.
      const othersPass = this.#successes > (first.successesAtFailure ?? Infinity);
      const isOutage = !othersPass && (this.peer.isOutage?.(error) ?? error instanceof Unavailable);
      for (const entry of entries) entry.failures++;
      if (isAlone) first.successesAtFailure = this.#successes;
      this.#outage = isOutage ? { error } : undefined;
      if (isOutage || !isAlone) return;
      // Many a failure passes at once, so an item that would hold up others gets a second attempt first.
      if (first.failures === 1 && !this.peer.postpone?.(first.item, error)) return;
      this.#failures.setAside(first, error, first.failures);
      this.#waiting.remove([first]);
      this.#anySetAside = true;
    }
  }

  async #retry(retry: Retry<Item>): Promise<void> {
    try {
      await this.peer.deliver([retry]);
      this.#failures.delivered(retry);
      this.#succeeded();
    } catch (error) {
      this.#failures.failedAgain(retry, error);
    }
  }

  #succeeded(): void {
    this.#successes++;
    this.#outage = undefined;
  }
}
