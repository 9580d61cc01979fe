const QUIET_MS = 25;
const LONGEST_MS = 250;

/** Delays work that nobody waits for until requests pause, so that a burst of them shares one round of it. */
export class Debouncer {
  #timers: readonly [quiet: NodeJS.Timeout, longest: NodeJS.Timeout] | undefined;

  constructor(private readonly work: () => void) {}

  schedule(): void {
    const timer = (ms: number): NodeJS.Timeout => setTimeout(() => this.flush(), ms).unref();
    if (this.#timers) this.#timers[0].refresh();
    else this.#timers = [timer(QUIET_MS), timer(LONGEST_MS)];
  }

  /** Does the work now, if any is scheduled. */
  flush(): void {
    if (!this.#timers) return;
    this.#timers.forEach(clearTimeout);
    this.#timers = undefined;
    this.work();
  }
}
