import type { Connection } from './connection.js';
import { callListener } from './replica.js';

interface LockRequest {
  readonly onChange: (held: boolean) => void;
  held: boolean;
  /** Until the server has answered this request, a notification for the lock is about an earlier one. */
  queued: boolean;
}

/** The locks that a client wants. They are lost with a connection and are asked for again on the next. */
export class Locks {
  private readonly requests = new Map<string, LockRequest>();
  private connection?: Connection;

  request(name: string, onChange: (held: boolean) => void): () => void {
    if (this.requests.has(name)) throw new Error(`The lock ${name} is already requested by this client`);
    const request = { onChange, held: false, queued: false };
    this.requests.set(name, request);
    this.ask(name, request);
    return () => {
      if (this.requests.get(name) !== request) return;
      this.requests.delete(name);
      this.connection?.request('unlock', [name]).catch(() => undefined);
    };
  }

  attach(connection: Connection): void {
    this.connection = connection;
    connection.onNotification('locked', ([name]: [string]) => this.report(name, true));
    connection.onNotification('stolen', ([name]: [string]) => this.report(name, false));
    for (const [name, request] of this.requests) this.ask(name, request);
  }

  detach(): void {
    this.connection = undefined;
    for (const [name, request] of this.requests) {
      this.report(name, false);
      request.queued = false;
    }
  }

  private ask(name: string, request: LockRequest): void {
    const { connection } = this;
    connection
      ?.request('lock', [name], ({ locked }: { locked: boolean }) => {
        request.queued = true;
        if (this.requests.get(name) === request) this.report(name, locked);
      })
      // A read-only standby refuses locks; another server may not.
      .catch((error: unknown) => connection.close(error as Error));
  }

  private report(name: string, held: boolean): void {
    const request = this.requests.get(name);
    if (!request?.queued || request.held === held) return;
    request.held = held;
    callListener(request.onChange, held);
  }
}
