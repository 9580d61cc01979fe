import { AsyncLocalStorage } from 'node:async_hooks';

const storage = new AsyncLocalStorage<string | undefined>();

/** Runs `work` so that what it takes of a shared pool or queue counts toward this project's share. */
export function withProject<T>(project: string | undefined, work: () => T): T {
  return storage.run(project, work);
}

/** The project whose request is being served. A service's own duties have none. */
export function currentProject(): string | undefined {
  return storage.getStore();
}
