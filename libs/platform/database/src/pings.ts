import type { Release } from '@deuteron/platform/runtime';

/** An answer shows that the server is up for this many intervals. */
const INTERVALS_VALID = 3;

/** Pings the server while a session is kept waiting. A wait that runs out is an outage only if the pings go unanswered too. */
export class Pings {
  #answeredAt = -Infinity;
  #underWay = false;

  constructor(
    private readonly everyMs: number,
    private readonly send: () => Promise<unknown>,
  ) {}

  get answered(): boolean {
    return performance.now() - this.#answeredAt < INTERVALS_VALID * this.everyMs;
  }

  /** The first ping comes after one interval, so a session of ordinary length causes none. */
  keepSending(): Release {
    const timer = setInterval(() => void this.#ping(), this.everyMs);
    return () => clearInterval(timer);
  }

  async #ping(): Promise<void> {
    if (this.#underWay || performance.now() - this.#answeredAt < this.everyMs / 2) return;
    this.#underWay = true;
    this.#answeredAt = await this.send().then(
      () => performance.now(),
      () => -Infinity,
    );
    this.#underWay = false;
  }
}
