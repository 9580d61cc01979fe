import type { Connection } from './connection.js';
import { callListener } from './replica.js';

interface Claim {
  readonly onChange: (held: boolean) => void;
  held: boolean;
  /** Until the server has answered this claim, news of the lock is about an earlier one. */
  queued: boolean;
}

/** The locks that a client wants. They die with a connection and are asked for again on the next. */
export class Locks {
  private readonly claims = new Map<string, Claim>();
  private connection?: Connection;

  claim(name: string, onChange: (held: boolean) => void): () => void {
    if (this.claims.has(name)) throw new Error(`The lock ${name} is already claimed by this client`);
    const claim = { onChange, held: false, queued: false };
    this.claims.set(name, claim);
    this.ask(name, claim);
    return () => {
      if (this.claims.get(name) !== claim) return;
      this.claims.delete(name);
      this.connection?.request('unlock', [name]).catch(() => undefined);
    };
  }

  attach(connection: Connection): void {
    this.connection = connection;
    connection.onNotification('locked', ([name]: [string]) => this.report(name, true));
    connection.onNotification('stolen', ([name]: [string]) => this.report(name, false));
    for (const [name, claim] of this.claims) this.ask(name, claim);
  }

  detach(): void {
    this.connection = undefined;
    for (const [name, claim] of this.claims) {
      this.report(name, false);
      claim.queued = false;
    }
  }

  private ask(name: string, claim: Claim): void {
    const { connection } = this;
    connection
      ?.request('lock', [name], ({ locked }: { locked: boolean }) => {
        claim.queued = true;
        if (this.claims.get(name) === claim) this.report(name, locked);
      })
      // A read-only standby refuses locks; another server may not.
      .catch((error: unknown) => connection.close(error as Error));
  }

  private report(name: string, held: boolean): void {
    const claim = this.claims.get(name);
    if (!claim?.queued || claim.held === held) return;
    claim.held = held;
    callListener(claim.onChange, held);
  }
}
