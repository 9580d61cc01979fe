import { hash } from 'node:crypto';

/** Choices that follow from a seed. */
export class Random {
  #throws = 0;

  constructor(readonly seed: string) {}

  /** From `low` to `high`, both included. */
  between(low: number, high: number): number {
    return low + (hash('sha256', `${this.seed} ${this.#throws++}`, 'buffer').readUInt32BE() % (high - low + 1));
  }

  chance(percent = 50): boolean {
    return this.between(1, 100) <= percent;
  }

  oneOf<T>(choices: readonly T[]): T | undefined {
    return choices.length > 0 ? choices[this.between(0, choices.length - 1)] : undefined;
  }

  someOf<T>(choices: readonly T[], percent = 50): T[] {
    return choices.filter(() => this.chance(percent));
  }
}
