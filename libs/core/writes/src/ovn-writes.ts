import {
  announce,
  Dispatcher,
  NOTIFICATIONS,
  TRANSLATOR,
  type Dispatched,
  type SyncReply,
  type SyncRequest,
} from '@deuteron/bus';
import { takesAccessAway } from '@deuteron/core/resources';
import { sql, type Transaction } from '@deuteron/platform/database';
import { Notifier, RpcClient } from '@deuteron/platform/messaging';
import { NotFollowedThrough, ServiceUnavailable, Writes, type Caller, type Work } from '@deuteron/platform/rest';
import {
  Config,
  createLogger,
  FloatOption,
  measureBreaker,
  messageOf,
  Section,
  Unavailable,
  withDeadline,
} from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Min } from 'class-validator';
import CircuitBreaker from 'opossum';

const log = createLogger('writes');

@Section('deuteron')
export class OvnWaitOptions {
  @FloatOption('Seconds that a write waits for Northbound. It should outlast a failover.')
  @Min(0.1)
  ovn_timeout = 7;
}

/** Beyond the wait for Northbound, the time that undoing a create may take before the create is announced anyway. */
const UNDO_MARGIN_MS = 5000;
/**
 * Waits must not add up, or a request that MariaDB has kept waiting would take twice as long. So the transaction and the
 * undo each get this long beside `ovn_timeout`, and what the transaction takes beyond it shortens the other two waits.
 */
const SQL_SHARE_MS = 1000;
/** What is left of a wait however late it begins. Northbound gets more for each key, since a large bulk is slow anyway. */
const LEAST_WAIT_MS = 400;
const LEAST_WAIT_PER_KEY_MS = 10;

const OUTAGE = 'OVN cannot be reached';

/** Silence does not tell a translator that is away from one that waits for Northbound. */
function outageOf(error: unknown): string {
  return error instanceof Unavailable && error.dependency !== TRANSLATOR.topic
    ? `${OUTAGE} because ${error.dependency} is unavailable`
    : OUTAGE;
}

const timeUntil = (deadline: number) => Math.max(Math.round(deadline - performance.now()), LEAST_WAIT_MS);

/** Commits a request and answers only once Northbound has it, because clients read Northbound right after a reply. */
@Injectable()
export class OvnWrites extends Writes implements OnApplicationShutdown {
  readonly #breaker: CircuitBreaker<[SyncRequest, number], SyncReply>;
  readonly #timeoutMs: number;
  /** As the last failed call showed it, so that an open breaker can name the cause too. */
  #outage = OUTAGE;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly notifier: Notifier,
    rpc: RpcClient,
    config: Config,
  ) {
    super();
    this.#timeoutMs = config.get(OvnWaitOptions).ovn_timeout * 1000;
    // One key's error comes back as a reply, so only outages count toward opening.
    this.#breaker = new CircuitBreaker(
      (request: SyncRequest, timeoutMs: number) => rpc.call(TRANSLATOR, 'sync', request, { timeoutMs }),
      {
        timeout: false,
        volumeThreshold: 3,
        resetTimeout: 2000,
        rollingPercentilesEnabled: false,
        enableSnapshots: false,
      },
    );
    this.#breaker.on('failure', (error) => (this.#outage = outageOf(error)));
    measureBreaker('ovn-translator', this.#breaker);
  }

  async create<T>(name: string, work: Work<T>, undo: (tx: Transaction, made: T) => Promise<void>): Promise<T> {
    if (this.#breaker.opened)
      throw new ServiceUnavailable(`${this.#outage}, so nothing was created. Try again shortly.`);
    const syncBy = this.#syncDeadline();
    const committed = await this.dispatcher.commit(name, (tx) => {
      tx.outbox.hold(NOTIFICATIONS, this.#timeoutMs + UNDO_MARGIN_MS);
      return work(tx);
    });
    const failure = await this.#sync(committed, syncBy);
    if (failure === undefined) {
      this.dispatcher.wakeRelays(committed.receipts);
      return committed.value;
    }
    if (!(await this.#undo(name, committed, undo, timeUntil(syncBy + SQL_SHARE_MS)))) {
      throw new NotFollowedThrough(
        `${failure}, so it is not in effect. It could not be undone in time, and may still exist: look before you try again.`,
      );
    }
    const Refusal = failure.startsWith(OUTAGE) ? NotFollowedThrough : ServiceUnavailable;
    throw new Refusal(`${failure}, so nothing was created. Try again shortly.`);
  }

  async update<T>(name: string, work: Work<T>): Promise<T> {
    const syncBy = this.#syncDeadline();
    const committed = await this.dispatcher.commit(name, work);
    const failure = await this.#sync(committed, syncBy);
    this.dispatcher.wakeRelays(committed.receipts);
    if (failure === undefined) return committed.value;
    throw new ServiceUnavailable(`${failure}. The change is stored, and takes effect by itself as soon as it can.`);
  }

  async delete<T>(name: string, work: Work<T>): Promise<T> {
    const syncBy = this.#syncDeadline();
    const committed = await this.dispatcher.commit(name, async (tx) => ({
      result: await work(tx),
      revokes: takesAccessAway(name, tx),
    }));
    const failure = await this.#sync(committed, syncBy);
    this.dispatcher.wakeRelays(committed.receipts);
    if (failure === undefined || !committed.value.revokes) return committed.value.result;
    throw new NotFollowedThrough(
      `${failure}. The deletion is stored, and takes effect by itself as soon as it can. Until then traffic may still pass.`,
    );
  }

  announceStart(caller: Caller, event_type: string, payload: unknown): void {
    if (!this.notifier.enabled) return;
    this.notifier
      .publish({ event_type, payload, context: caller.context })
      .catch((error: unknown) => log.debug(`${event_type} was not published: ${messageOf(error)}`));
  }

  announce(tx: Transaction, caller: Caller, eventType: string, payload: unknown): void {
    announce(tx, caller.context, eventType, payload);
  }

  onApplicationShutdown(): void {
    this.#breaker.shutdown();
  }

  #syncDeadline(): number {
    return performance.now() + SQL_SHARE_MS + this.#timeoutMs;
  }

  /** Resolves to why the change is not in Northbound, if it is not. */
  async #sync({ sync }: Dispatched<unknown>, deadline: number): Promise<string | undefined> {
    if (!sync) return undefined;
    const timeoutMs = Math.min(this.#timeoutMs, timeUntil(deadline) + sync.keys.length * LEAST_WAIT_PER_KEY_MS);
    try {
      const [refused] = (await this.#breaker.fire(sync, timeoutMs)).failed;
      return refused && `OVN did not take ${refused.key} (${refused.reason})`;
    } catch (error) {
      log.warn(`Northbound did not confirm a change: ${messageOf(error)}`);
      return this.#outage;
    }
  }

  /** Resolves to whether that succeeded in time. */
  async #undo<T>(
    name: string,
    { value, receipts }: Dispatched<T>,
    undo: (tx: Transaction, made: T) => Promise<void>,
    waitMs: number,
  ): Promise<boolean> {
    try {
      const undoing = this.dispatcher.transaction(`undo_${name}`, async (tx) => {
        // The relay lifts a hold that has run out, and then publishes the row.
        const withdrawn = await tx.execute(
          sql`DELETE FROM deuteron_outbox WHERE id = ${receipts.get(NOTIFICATIONS) ?? null} AND held_until IS NOT NULL`,
        );
        await undo(tx, value);
        // Only a create that has been announced needs its deletion announced.
        if (withdrawn > 0) tx.outbox.discard(NOTIFICATIONS);
      });
      await withDeadline(undoing, waitMs, () => new Error('MariaDB has not answered yet'));
      return true;
    } catch (error) {
      log.warn(`${name} has not been undone: ${messageOf(error)}`);
      return false;
    }
  }
}
