import { createLogger, leader, leaderTerms, vitals } from '@deuteron/platform/runtime';
import { pause } from './server-finder.js';

const log = createLogger('election');

/** Work that one process does at a time. */
export interface Duty {
  /** The signal aborts the moment the lock is lost. If this fails, the process resigns. */
  start(term: AbortSignal): void | Promise<void>;
  /** Follows every `start`, once that has settled, and finishes before the next. */
  stop(): void | Promise<void>;
}

interface Lockable {
  lock(name: string, onChange: (held: boolean) => void): () => void;
}

/** How long a process that resigned stays out, which lets another win and keeps a failing duty from spinning. */
const RESIGNATION_MS = 500;

/**
 * Runs a duty while this process holds an OVSDB lock. A lock only elects: a holder that is cut off learns so late,
 * so a duty whose writes must never overlap also needs a fence.
 */
export class Election {
  private readonly stopping = new AbortController();
  private term?: AbortController;
  private running?: Promise<void>;

  constructor(
    private readonly client: Lockable,
    private readonly lock: string,
    private readonly duty: Duty,
  ) {}

  get leading(): boolean {
    return this.term?.signal.aborted === false;
  }

  start(): void {
    vitals.elections.add(this);
    this.running ??= this.campaign();
  }

  /** Ends the current term, if any, and queues for the lock again. */
  resign(): void {
    this.term?.abort();
  }

  /** Gives the lock up only after the duty has stopped. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  private async campaign(): Promise<void> {
    const { signal } = this.stopping;
    leader.set({ lock: this.lock }, 0);
    leaderTerms.inc({ lock: this.lock }, 0);
    while (!signal.aborted) {
      const term = new AbortController();
      const end = () => term.abort();
      const ended = new Promise((resolve) => term.signal.addEventListener('abort', resolve));
      const won = Promise.withResolvers<undefined>();
      const outcome = { lost: false };
      signal.addEventListener('abort', end);
      const release = this.client.lock(this.lock, (held) => {
        if (held) {
          won.resolve(undefined);
          return;
        }
        outcome.lost = true;
        end();
      });
      await Promise.race([won.promise, ended]);
      if (!term.signal.aborted) await this.serve(term, ended);
      release();
      signal.removeEventListener('abort', end);
      if (!outcome.lost) await pause(RESIGNATION_MS, signal);
    }
  }

  private async serve(term: AbortController, ended: Promise<unknown>): Promise<void> {
    const { lock } = this;
    this.term = term;
    log.info({ lock }, 'Now active');
    leaderTerms.inc({ lock });
    try {
      await this.duty.start(term.signal);
      leader.set({ lock }, 1);
      await ended;
    } catch (err) {
      if (!term.signal.aborted) log.warn({ lock, err }, 'Could not become active');
      term.abort();
    }
    leader.set({ lock }, 0);
    try {
      await this.duty.stop();
    } catch (err) {
      log.error({ lock, err }, 'Could not stop the active work cleanly');
    }
    log.info({ lock }, 'No longer active');
  }
}
