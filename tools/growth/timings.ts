import { quantile } from '../bench/measure.js';

export interface Latency {
  median: number;
  p99: number;
}

/** Durations in milliseconds, by the name of the work. */
export class Timings {
  private readonly samples = new Map<string, number[]>();

  async time<T>(work: string, action: () => Promise<T>): Promise<T> {
    const start = performance.now();
    const result = await action();
    const durations = this.samples.get(work) ?? [];
    durations.push(performance.now() - start);
    this.samples.set(work, durations);
    return result;
  }

  get works(): string[] {
    return [...this.samples.keys()];
  }

  countOf(work: string): number {
    return this.samples.get(work)?.length ?? 0;
  }

  of(work: string): Latency {
    const sorted = (this.samples.get(work) ?? []).toSorted((a, b) => a - b);
    return { median: quantile(sorted, 0.5), p99: quantile(sorted, 0.99) };
  }
}
