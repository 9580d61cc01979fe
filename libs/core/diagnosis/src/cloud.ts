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

/**
 * Read-only access to a cloud's database and bus. Each server is waited for once, and all at the same time, so
 * several unavailable servers cost one timeout together. The connections last until the process ends.
 */
export class Cloud {
  readonly #db: Database;
  #bus?: Promise<RpcClient>;

  constructor(
    readonly config: Config,
    protected readonly timeoutMs: number,
  ) {
    this.#db = new Database(config);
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

  async #openBus(): Promise<RpcClient> {
    const context = await createContext(RuntimeModule.of(this.config, new Health(), [MessagingModule]));
    const rpc = context.get(RpcClient);
    rpc.assertAvailable();
    return rpc;
  }
}
