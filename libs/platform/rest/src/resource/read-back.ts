import type { Session } from '@deuteron/platform/database';

/**
 * Reads what a request has written, for its reply. A handler calls `send` right after issuing what it expects to be its
 * last writes, so that the read shares their round trip. If anything is written after that, the objects are read again.
 */
export class ReadBack<Args extends unknown[], Result> {
  #sent: { readonly afterWrites: number; readonly result: Promise<Result> } | undefined;

  constructor(
    private readonly session: Session,
    private readonly read: (...args: Args) => Promise<Result>,
  ) {}

  readonly send = (...args: Args): void => {
    this.#sent = { afterWrites: this.session.writesSent, result: this.read(...args) };
    // When a write fails, the read in its packet does too, and the handler reports the cause.
    this.#sent.result.catch(() => undefined);
  };

  /** Call it once all writes have succeeded. */
  result(...args: Args): Promise<Result> {
    return this.#sent?.afterWrites === this.session.writesSent ? this.#sent.result : this.read(...args);
  }
}
