import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { forgetProcess, HEARTBEAT_SECONDS, recordHeartbeat, type Heartbeat } from '@deuteron/model';
import { Database } from '@deuteron/platform/database';
import { Health, packageVersion, Task, vitals, withDeadline } from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';

const LOOK_MS = 1000;
/** A stop does not wait for a database that is down: the row then ages out. */
const SIGN_OFF_MS = 1000;

/** Keeps this process's state in SQL, where `deuteron status` can read it even while the bus or a backend is down. */
@Injectable()
export class Heartbeats implements OnApplicationBootstrap, OnModuleDestroy {
  readonly #id = randomUUID();
  #task?: Task;
  #last = { text: '', at: 0 };

  constructor(
    private readonly db: Database,
    private readonly health: Health,
  ) {}

  onApplicationBootstrap(): void {
    const { service } = vitals;
    if (service === undefined) return;
    const version = packageVersion();
    this.#task = new Task('record heartbeat', () => this.#beat(this.#describe(service, version)), { everyMs: LOOK_MS });
    this.#task.start();
  }

  async onModuleDestroy(): Promise<void> {
    const signOff = this.#task?.stop().then(() => this.db.autocommit((tx) => forgetProcess(tx, this.#id)));
    if (signOff) await withDeadline(signOff, SIGN_OFF_MS, () => new Error('late')).catch(() => undefined);
  }

  async #beat(heartbeat: Heartbeat): Promise<void> {
    const now = { text: JSON.stringify(heartbeat), at: performance.now() };
    if (now.text === this.#last.text && now.at - this.#last.at < HEARTBEAT_SECONDS * 1000 - LOOK_MS) return;
    await this.db.autocommit((tx) => recordHeartbeat(tx, this.#id, process.uptime(), heartbeat));
    this.#last = now;
  }

  #describe(service: string, version: string): Heartbeat {
    const elections = Array.from(vitals.elections, ({ leading }) => leading);
    // A heartbeat that arrives shows that the service has started, and that it reaches the database.
    const { service: _started, mariadb: _reachable, ...checks } = this.health.readiness().checks;
    const troubles = [...vitals.troubles].filter(([task]) => task !== this.#task);
    return {
      service,
      version,
      host: hostname(),
      pid: process.pid,
      role: elections.length === 0 ? null : elections.includes(true) ? 'active' : 'standby',
      lacks: Object.keys(checks).filter((name) => !checks[name]),
      troubles: Object.fromEntries(troubles.map(([{ name }, reason]) => [name, reason])),
    };
  }
}
