import { messageOf } from '@deuteron/platform/runtime';

export interface Pace {
  intervalMs: number;
  /** No job starts while this many are under way. */
  most: number;
}

/** When the clean-up after a failure fails too, the first failure is the cause. */
function firstMessage(error: unknown): string {
  return error instanceof SuppressedError ? firstMessage(error.suppressed) : messageOf(error);
}

/**
 * Starts `job` by the clock for as long as `during` lasts, and returns the jobs' failures. A client that waited for each
 * reply would take only one sample of a long stall.
 */
export async function steadily(pace: Pace, job: () => Promise<unknown>, during: () => Promise<unknown>) {
  const running = new Set<Promise<unknown>>();
  const failures: string[] = [];
  const timer = setInterval(() => {
    if (running.size >= pace.most) return;
    const started: Promise<unknown> = job()
      .catch((error: unknown) => failures.push(firstMessage(error)))
      .finally(() => running.delete(started));
    running.add(started);
  }, pace.intervalMs);
  try {
    await during();
  } finally {
    clearInterval(timer);
    await Promise.all(running);
  }
  return failures;
}
