import { currentProject } from './project.js';
import { Shares, type Release } from './shares.js';

export interface FairSemaphoreOptions {
  readonly size: number;
  /** How much a project may hold of what the others leave. */
  readonly portion?: number;
  /** Places that only work without a project may take. */
  readonly reserved?: number;
}

type Waiter = (release: Release) => void;

/** A number of places, given to the waiting projects in turn. Work that has no project goes first. */
export class FairSemaphore {
  readonly #size: number;
  readonly #shares: Shares;
  /** In the order of their next turns. */
  readonly #waiting = new Map<string | undefined, Set<Waiter>>();

  constructor({ size, portion = 1, reserved = 0 }: FairSemaphoreOptions) {
    this.#size = size;
    this.#shares = new Shares(size - reserved, portion);
  }

  get hasWaiters(): boolean {
    return this.#waiting.size > 0;
  }

  get idle(): boolean {
    return this.#shares.total === 0;
  }

  /** Whether the current project is kept waiting by its own share, while others could still get a place. */
  get shareIsFull(): boolean {
    const project = currentProject();
    return project !== undefined && this.#shares.exceeded(project) === 'share';
  }

  /** Takes a place for the current project. With `waitMs`, it resolves to nothing if none comes in that time. */
  acquire(): Promise<Release>;
  acquire(waitMs: number): Promise<Release | undefined>;
  acquire(waitMs?: number): Promise<Release | undefined> {
    const project = currentProject();
    if (this.#admits(project)) return Promise.resolve(this.#take(project));
    return new Promise((resolve) => {
      const giveUp = (): void => {
        this.#remove(project, waiter);
        resolve(undefined);
      };
      const timer = waitMs === undefined ? undefined : setTimeout(giveUp, waitMs);
      const waiter: Waiter = (release) => {
        clearTimeout(timer);
        resolve(release);
      };
      this.#waiting.set(project, (this.#waiting.get(project) ?? new Set()).add(waiter));
    });
  }

  #admits(project: string | undefined): boolean {
    return project === undefined ? this.#shares.total < this.#size : !this.#shares.exceeded(project);
  }

  #take(project: string | undefined): Release {
    const release = this.#shares.take(project);
    return () => {
      release();
      this.#serve();
    };
  }

  #serve(): void {
    while (this.#waiting.size > 0 && this.#serveOne(undefined));
    // A project that is served moves to the end, where this loop meets it again.
    for (const project of this.#waiting.keys()) this.#serveOne(project);
  }

  #serveOne(project: string | undefined): boolean {
    const waiters = this.#waiting.get(project);
    const [first] = waiters ?? [];
    if (!waiters || !first || !this.#admits(project)) return false;
    waiters.delete(first);
    this.#waiting.delete(project);
    if (waiters.size > 0) this.#waiting.set(project, waiters);
    first(this.#take(project));
    return true;
  }

  #remove(project: string | undefined, waiter: Waiter): void {
    const waiters = this.#waiting.get(project);
    waiters?.delete(waiter);
    if (waiters?.size === 0) this.#waiting.delete(project);
  }
}
