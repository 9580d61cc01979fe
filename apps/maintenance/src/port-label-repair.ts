import { repairPortLabels } from '@deuteron/model';
import { Database } from '@deuteron/platform/database';
import { Task } from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';

const INTERVAL_MS = 300_000;

/** Every copy does this, since doing it twice does no harm. */
@Injectable()
export class PortLabelRepair implements OnApplicationBootstrap, OnModuleDestroy {
  readonly #task: Task;

  constructor(db: Database) {
    this.#task = new Task("repair ports' labels", () => repairPortLabels(db), { everyMs: INTERVAL_MS });
  }

  onApplicationBootstrap(): void {
    this.#task.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.#task.stop();
  }
}
