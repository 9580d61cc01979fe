import { TRANSLATOR, type PlanEntry } from '@deuteron/bus';
import { pendingMigrations } from '@deuteron/model';
import { Database, type Session } from '@deuteron/platform/database';
import { MessagingModule, RpcClient } from '@deuteron/platform/messaging';
import {
  createContext,
  Health,
  RuntimeModule,
  StartupError,
  Unavailable,
  withDeadline,
  type Config,
} from '@deuteron/platform/runtime';
import { OvnReader } from './ovn-reader.js';

/**
 * Read-only access to all that a cloud consists of. Each server is waited for once, and all at the same time, so however
 * many are away, they cost one timeout together. The connections last until the process ends.
 */
export class Cloud {
  readonly #db: Database;
  #ovn?: OvnReader;
  #bus?: Promise<RpcClient>;

  constructor(
    readonly config: Config,
    private readonly timeoutMs: number,
  ) {
    this.#db = new Database(config);
  }

  get ovn(): OvnReader {
    return (this.#ovn ??= new OvnReader(this.config, this.timeoutMs));
  }

  /** Starts to connect to OVN and the bus, for a question that will need both. */
  connect(): void {
    for (const attempt of [this.ovn.whenReady(), this.bus()]) attempt.catch(() => undefined);
  }

  read<T>(job: (session: Session) => Promise<T>): Promise<T> {
    return this.#db.snapshot(async (session) => {
      if ((await pendingMigrations((statement) => session.rows(statement))).length > 0)
        throw new StartupError('the database is not up to date: run "deuteron db upgrade"');
      return job(session);
    });
  }

  bus(): Promise<RpcClient> {
    const late = () => new Unavailable('RabbitMQ', `no answer for ${this.timeoutMs / 1000} s`);
    return (this.#bus ??= withDeadline(this.#openBus(), this.timeoutMs, late));
  }

  /** How Northbound differs from SQL for some keys, in the active translator's view. */
  async differences(keys: readonly string[]): Promise<PlanEntry[]> {
    const rpc = await this.bus();
    return (await rpc.call(TRANSLATOR, 'compare', { keys: [...keys] }, { timeoutMs: this.timeoutMs })).entries;
  }

  async #openBus(): Promise<RpcClient> {
    const context = await createContext(RuntimeModule.of(this.config, new Health(), [MessagingModule]));
    const rpc = context.get(RpcClient);
    rpc.assertAvailable();
    return rpc;
  }
}
