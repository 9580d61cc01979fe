import { OVN_BACKEND } from '@deuteron/backends/ovn/drivers';
import { OvnObserver, updateFor, writeUpdates, type PortUpdate } from '@deuteron/backends/ovn/port-status';
import { Dispatcher, NOVA } from '@deuteron/bus';
import { Backends } from '@deuteron/core/backends';
import {
  forgetLastEvents,
  lockPortStates,
  needsWriting,
  readPortStates,
  type PortState,
} from '@deuteron/core/port-status';
import { NovaRelay } from '@deuteron/integrations/nova';
import { selectFrom } from '@deuteron/model';
import { Database } from '@deuteron/platform/database';
import { createLogger, Task, vitals } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';

const log = createLogger('port-status');

const BATCH = 500;
const RECHECK_MS = 1000;
const SWEEP_MS = 300_000;

/** Why a port is to be compared. */
interface Signal {
  /** Whether it has been down since its last comparison. */
  readonly wasDown: boolean;
  readonly heardAt: number;
}

/**
 * Makes SQL match what OVN reports. A signal about a port only hurries the comparison that a sweep makes of every port at the
 * start of a term, after each reconnection and now and then, so a lost signal costs time and nothing else.
 */
@Injectable()
export class StatusReconciler {
  private readonly due = new Map<string, Signal>();
  private readonly unsettled = new Map<string, boolean>();
  private readonly changed = new Task('compare changed ports', () => this.compareDue());
  private readonly recheck = new Task('compare unsettled ports', () => this.compareUnsettled(), {
    everyMs: RECHECK_MS,
  });
  private readonly sweep = new Task('compare all ports', (stopping) => this.compareAll(stopping), {
    everyMs: SWEEP_MS,
  });

  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly ovn: OvnObserver,
    private readonly nova: NovaRelay,
    private readonly backends: Backends,
  ) {}

  readonly name = 'ports that have not settled';

  get busy(): boolean {
    return this.unsettled.size + this.due.size > 0;
  }

  start(): void {
    vitals.workers.add(this);
    this.ovn.watch({
      portChanged: (id, wentDown) => this.enqueue(id, wentDown),
      allChanged: () => {
        this.sweep.wake();
        this.changed.wake();
      },
    });
    for (const task of [this.changed, this.recheck, this.sweep]) task.start();
  }

  async stop(): Promise<void> {
    vitals.workers.delete(this);
    this.ovn.watch(undefined);
    await Promise.all([this.changed.stop(), this.recheck.stop(), this.sweep.stop()]);
    this.due.clear();
    this.unsettled.clear();
  }

  private enqueue(id: string, wasDown: boolean): void {
    this.note(id, { wasDown: wasDown || this.unsettled.get(id) === true, heardAt: performance.now() });
    this.changed.wake();
  }

  private note(id: string, signal: Signal): void {
    const { wasDown, heardAt } = this.due.get(id) ?? signal;
    this.due.set(id, { wasDown: wasDown || signal.wasDown, heardAt: Math.min(heardAt, signal.heardAt) });
  }

  private async compareDue(): Promise<void> {
    if (this.due.size === 0 || !this.ovn.ready) return;
    const batch = new Map(this.due.entries().take(BATCH));
    for (const id of batch.keys()) this.due.delete(id);
    try {
      await this.compare([...batch.keys()], batch);
    } catch (error) {
      for (const [id, signal] of batch) this.note(id, signal);
      throw error;
    }
    if (this.due.size > 0) this.changed.wake();
  }

  private compareUnsettled(): Promise<void> {
    for (const [id, wasDown] of this.unsettled) this.enqueue(id, wasDown);
    this.unsettled.clear();
    return Promise.resolve();
  }

  private async compareAll(stopping: AbortSignal): Promise<void> {
    // Becoming ready wakes this again.
    if (!this.ovn.ready) return;
    for (let after: string | undefined = ''; after !== undefined && !stopping.aborted;) {
      const from: string = after;
      const page = selectFrom('ports').select('id').where('id', '>', from).orderBy('id').limit(BATCH);
      const ids = (await this.db.autocommit((session) => session.rows(page))).map(({ id }) => id);
      await this.compare(ids);
      after = ids.at(BATCH - 1);
    }
  }

  /** Most comparisons find nothing to do, so they read without a lock. Those that differ are repeated under one. */
  private async compare(ids: string[], signals?: ReadonlyMap<string, Signal>): Promise<void> {
    const updatesFor = (ports: PortState[]) =>
      ports.map((port) => this.updateFor(port, signals?.get(port.id)?.wasDown === true)).filter(needsWriting);
    const { ports, deleted } = await this.db.autocommit((session) => readPortStates(session, ids));
    const differing = updatesFor(ports).map(({ port }) => port.id);
    if (differing.length === 0 && deleted.length === 0) return;
    const written = await this.dispatcher.transaction('update_port_status', async (tx) => {
      const updates = updatesFor(await lockPortStates(tx, differing));
      await Promise.all([writeUpdates(tx, updates), forgetLastEvents(tx, deleted)]);
      if (!updates.some(({ next: { event } }) => event && this.nova.wants(event))) tx.outbox.discard(NOVA);
      return updates;
    });
    for (const { port, next } of written) {
      const signal = signals?.get(port.id);
      if (signal && next.event) this.nova.plugTimer.start(next.event, signal.heardAt);
    }
    if (written.some(({ next }) => next.event)) this.nova.wake();
    written.forEach(report);
  }

  private updateFor(port: PortState, wasDown: boolean): PortUpdate {
    const onOvn = this.backends.owns(OVN_BACKEND, port);
    const update = updateFor(port, onOvn, { ...this.ovn.observe(port.id), wasDown });
    if (update.next.unsettled) this.unsettled.set(port.id, wasDown);
    else this.unsettled.delete(port.id);
    return update;
  }
}

function report({ port, next: { status, host } }: PortUpdate): void {
  if (status === port.status) return;
  log.info({ port: port.id, host }, `Port is ${status}`);
}
