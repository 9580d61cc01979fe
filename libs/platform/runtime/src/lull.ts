const QUIET_MS = 25;
const LONGEST_MS = 250;

/** Puts off work that nobody waits for until requests pause, so that a burst of them shares one round of it. */
export class Lull {
  #timers: readonly [quiet: NodeJS.Timeout, longest: NodeJS.Timeout] | undefined;

  constructor(private readonly work: () => void) {}

  putOff(): void {
    const timer = (ms: number): NodeJS.Timeout => setTimeout(() => this.end(), ms).unref();
    if (this.#timers) this.#timers[0].refresh();
    else this.#timers = [timer(QUIET_MS), timer(LONGEST_MS)];
  }

  /** Does the work now, if any has been put off. */
  end(): void {
    if (!this.#timers) return;
    this.#timers.forEach(clearTimeout);
    this.#timers = undefined;
    this.work();
  }
}
