import { messageOf } from '@deuteron/platform/runtime';
import { ApiError } from './api.js';

/** Undoes things in reverse order. What cannot be undone is noted in `leftovers`, and the rest still is. */
export class Cleanup implements AsyncDisposable {
  private readonly actions = new Map<string, () => Promise<unknown>>();

  constructor(private readonly leftovers: string[]) {}

  defer(what: string, undo: () => Promise<unknown>): void {
    this.actions.set(what, undo);
  }

  cancel(what: string): void {
    this.actions.delete(what);
  }

  /** For things that go sooner than the rest. */
  nested(): Cleanup {
    return new Cleanup(this.leftovers);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const [what, undo] of [...this.actions].reverse()) {
      await undo()
        .catch(unlessGone)
        .catch((error: unknown) => this.leftovers.push(`${what}: ${messageOf(error)}`));
    }
  }
}

export function unlessGone(error: unknown): void {
  if (!(error instanceof ApiError && error.status === 404)) throw error;
}
