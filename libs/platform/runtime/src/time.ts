/** Settles as `promise` does, or rejects with `timedOut()` after `ms`. The work behind `promise` is not cancelled. */
export function withDeadline<T>(promise: PromiseLike<T>, ms: number, timedOut: () => Error): Promise<T> {
  const { promise: result, resolve, reject } = Promise.withResolvers<T>();
  const timer = setTimeout(() => reject(timedOut()), ms);
  promise.then(resolve, reject);
  return result.finally(() => clearTimeout(timer));
}

export interface Backoff {
  readonly firstMs: number;
  readonly maxMs: number;
}

/** How long to wait after the given number of failures in a row: twice as long each time, up to a ceiling. */
export function backoffDelay({ firstMs, maxMs }: Backoff, failures: number): number {
  return Math.min(maxMs, firstMs * 2 ** (failures - 1));
}
