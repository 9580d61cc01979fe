import { forgetEventsOfDeletedPorts } from '@deuteron/core/port-status';
import { Database } from '@deuteron/platform/database';
import { Task } from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';

const INTERVAL_MS = 300_000;

/** Every copy does this, since doing it twice does no harm. */
@Injectable()
export class LastEventCleanup implements OnApplicationBootstrap, OnModuleDestroy {
  readonly #task: Task;

  constructor(db: Database) {
    this.#task = new Task('forget deleted ports', () => db.autocommit(forgetEventsOfDeletedPorts), {
      everyMs: INTERVAL_MS,
    });
  }

  onApplicationBootstrap(): void {
    this.#task.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.#task.stop();
  }
}
