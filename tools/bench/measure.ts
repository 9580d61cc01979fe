import { messageOf } from '@deuteron/platform/runtime';

export interface Bounds {
  count: number;
  seconds: number;
  clients: number;
}

export interface Stopwatch {
  /** Times the part of a step that is under test. */
  time<T>(action: () => Promise<T>): Promise<T>;
  /** For a duration that was observed elsewhere. */
  record(ms: number): void;
}

export type Step = (stopwatch: Stopwatch, index: number, client: number) => Promise<void>;

export interface Sample {
  ms: number;
  /** Since the start of the workload. */
  endedMs: number;
}

export interface Figures {
  samples: number;
  median_ms: number;
  p99_ms: number;
  per_second: number;
}

export interface Measurement {
  figures?: Figures;
  failures: string[];
}

/** Runs `job` on `clients` lanes until the count or the time is used up, or one throws. Returns how many ran. */
export async function repeat(
  bounds: Bounds,
  job: (index: number, client: number) => Promise<void>,
  stop?: AbortSignal,
): Promise<number> {
  const end = performance.now() + bounds.seconds * 1000;
  const errors: unknown[] = [];
  let started = 0;
  const lane = async (client: number) => {
    while (started < bounds.count && performance.now() < end && errors.length === 0 && !stop?.aborted) {
      await job(started++, client).catch((error: unknown) => errors.push(error));
    }
  };
  await Promise.all(Array.from({ length: bounds.clients }, (_, client) => lane(client)));
  if (errors.length > 0) throw errors[0];
  return started;
}

/** A failed step gives no sample. The odd failure is put up with, and reported; more end the workload. */
export async function measure(
  bounds: Bounds,
  step: Step,
  stop: AbortSignal,
  onProgress: (done: number) => void,
): Promise<Measurement> {
  const began = performance.now();
  const samples: Sample[] = [];
  const failures: string[] = [];
  const hopeless = new AbortController();
  const attempt = async (index: number, client: number) => {
    try {
      samples.push(...(await sample((stopwatch) => step(stopwatch, index, client), began)));
    } catch (error) {
      if (failures.push(messageOf(error)) > 2 + samples.length / 10) hopeless.abort();
    }
    onProgress(samples.length);
  };
  await repeat(bounds, attempt, AbortSignal.any([stop, hopeless.signal]));
  return { figures: summarize(samples, bounds), failures };
}

async function sample(step: (stopwatch: Stopwatch) => Promise<void>, began: number): Promise<Sample[]> {
  const taken: Sample[] = [];
  const record = (ms: number) => void taken.push({ ms, endedMs: performance.now() - began });
  const time = async <T>(action: () => Promise<T>) => {
    const start = performance.now();
    const result = await action();
    record(performance.now() - start);
    return result;
  };
  await step({ time, record });
  return taken;
}

/** The first tenth of the samples is warm-up, as far as it ended in the first fifth of the time. */
export function summarize(samples: readonly Sample[], { seconds, clients }: Bounds): Figures | undefined {
  const warmUp = samples.slice(0, Math.floor(samples.length / 10)).filter(({ endedMs }) => endedMs < seconds * 200);
  const durations = samples.slice(warmUp.length).map(({ ms }) => ms);
  const last = samples.at(-1);
  if (!last) return undefined;
  // A lone client also does untimed work between samples, which must not count against the server.
  const busyMs = clients === 1 ? durations.reduce((sum, ms) => sum + ms) : last.endedMs - (warmUp.at(-1)?.endedMs ?? 0);
  durations.sort((a, b) => a - b);
  return {
    samples: durations.length,
    median_ms: quantile(durations, 0.5),
    p99_ms: quantile(durations, 0.99),
    per_second: (durations.length / busyMs) * 1000,
  };
}

/** By nearest rank, so that it is always a value that was seen. */
export function quantile(sorted: readonly number[], fraction: number): number {
  return sorted[Math.ceil(sorted.length * fraction) - 1] ?? NaN;
}
