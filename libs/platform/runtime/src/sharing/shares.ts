/** Gives back what was taken. Call it once. */
export type Release = () => void;

/**
 * Divides a capacity among projects. Each may hold `portion` of what the others leave, so a lone project gets most of
 * it, several busy ones settle at equal shares, and some stays free for the next that comes.
 */
export class Shares {
  readonly #held = new Map<string | undefined, number>();
  #total = 0;

  constructor(
    private readonly capacity: number,
    private readonly portion: number,
  ) {}

  get total(): number {
    return this.#total;
  }

  heldBy(project: string | undefined): number {
    return this.#held.get(project) ?? 0;
  }

  /** The limit that taking `amount` more would pass, if any. */
  exceeded(project: string | undefined, amount = 1): 'capacity' | 'share' | undefined {
    if (this.#total + amount > this.capacity) return 'capacity';
    const held = this.heldBy(project);
    return held > 0 && held + amount > this.portion * (this.capacity - this.#total + held) ? 'share' : undefined;
  }

  /** Checks no limit. */
  take(project: string | undefined, amount = 1): Release {
    this.#add(project, amount);
    return () => this.#add(project, -amount);
  }

  #add(project: string | undefined, amount: number): void {
    const held = this.heldBy(project) + amount;
    if (held === 0) this.#held.delete(project);
    else this.#held.set(project, held);
    this.#total += amount;
  }
}
