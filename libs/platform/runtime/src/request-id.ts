import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';

const storage = new AsyncLocalStorage<string | undefined>();

export function newRequestId(): string {
  return `req-${randomUUID()}`;
}

/** Runs `work` so that every log line and bus message that follows from it carries `id`. */
export function withRequestId<T>(id: string | undefined, work: () => T): T {
  return storage.run(id, work);
}

export function currentRequestId(): string | undefined {
  return storage.getStore();
}
