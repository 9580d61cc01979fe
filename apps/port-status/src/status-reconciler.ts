import {
  forgetPlugs,
  judge,
  loadPorts,
  lockPorts,
  needsWriting,
  OvnObserver,
  plugsOfDeletedPorts,
  portIdsAfter,
  storeVerdicts,
  type Judged,
  type StoredPort,
} from '@deuteron/backends/ovn/port-status';
import { Dispatcher, NOVA } from '@deuteron/bus';
import { NovaRelay } from '@deuteron/integrations/nova';
import { Database, type Transaction } from '@deuteron/platform/database';
import { createLogger, Task, vitals } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { Counter } from 'prom-client';

const log = createLogger('port-status');
const statusChanges = new Counter({
  name: 'deuteron_port_status_changes_total',
  help: 'Ports whose status was changed to follow OVN, by new status.',
  labelNames: ['status'],
});

const BATCH = 500;
const RECHECK_MS = 1000;
const SWEEP_MS = 300_000;

/** Why a port is to be compared. */
interface News {
  /** Whether it has been down since its last comparison. */
  readonly wasDown: boolean;
  readonly heardAt: number;
}

/**
 * Makes SQL match what OVN reports. News of a port only hurries the comparison that a sweep makes of every port at the
 * start of a term, after each reconnection and now and then, so news that is lost costs time and nothing else.
 */
@Injectable()
export class StatusReconciler {
  private readonly due = new Map<string, News>();
  private readonly unsettled = new Map<string, boolean>();
  private readonly news = new Task('compare changed ports', () => this.compareDue());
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
        this.news.wake();
      },
    });
    for (const task of [this.news, this.recheck, this.sweep]) task.start();
  }

  async stop(): Promise<void> {
    vitals.workers.delete(this);
    this.ovn.watch(undefined);
    await Promise.all([this.news.stop(), this.recheck.stop(), this.sweep.stop()]);
    this.due.clear();
    this.unsettled.clear();
  }

  private enqueue(id: string, wasDown: boolean): void {
    this.note(id, { wasDown: wasDown || this.unsettled.get(id) === true, heardAt: performance.now() });
    this.news.wake();
  }

  private note(id: string, news: News): void {
    const { wasDown, heardAt } = this.due.get(id) ?? news;
    this.due.set(id, { wasDown: wasDown || news.wasDown, heardAt: Math.min(heardAt, news.heardAt) });
  }

  private async compareDue(): Promise<void> {
    if (this.due.size === 0 || !this.ovn.ready) return;
    const batch = new Map(this.due.entries().take(BATCH));
    for (const id of batch.keys()) this.due.delete(id);
    try {
      await this.compare([...batch.keys()], batch);
    } catch (error) {
      for (const [id, news] of batch) this.note(id, news);
      throw error;
    }
    if (this.due.size > 0) this.news.wake();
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
      const ids = await this.db.autocommit((session) => portIdsAfter(session, from, BATCH));
      await this.compare(ids);
      after = ids.at(BATCH - 1);
    }
    await this.db.autocommit(async (session) => forgetPlugs(session, await plugsOfDeletedPorts(session)));
  }

  /** Most comparisons find nothing to do, so they read without a lock. Those that differ are judged again under one. */
  private async compare(ids: string[], news?: ReadonlyMap<string, News>): Promise<void> {
    const judgeAll = (ports: StoredPort[]) =>
      ports.map((port) => this.judge(port, news?.get(port.id)?.wasDown === true)).filter(needsWriting);
    const { ports, gone } = await this.db.autocommit((session) => loadPorts(session, ids));
    const differing = judgeAll(ports).map(({ port }) => port);
    if (differing.length === 0 && gone.length === 0) return;
    const written = await this.dispatcher.transaction('update_port_status', async (tx) => {
      const [, current] = await Promise.all([
        lockPorts(tx, differing),
        loadPorts(
          tx,
          differing.map(({ id }) => id),
        ),
      ]);
      const judged = judgeAll(current.ports);
      await Promise.all([this.record(tx, judged), forgetPlugs(tx, gone)]);
      return judged;
    });
    for (const { port, verdict } of written) {
      const heard = news?.get(port.id);
      if (heard && verdict.event) this.nova.plugTimer.start(verdict.event, heard.heardAt);
    }
    if (written.some(({ verdict }) => verdict.event)) this.nova.wake();
    written.forEach(report);
  }

  private judge(port: StoredPort, wasDown: boolean): Judged {
    const verdict = judge(port, { ...this.ovn.observe(port.id), wasDown });
    if (verdict.unsettled) this.unsettled.set(port.id, wasDown);
    else this.unsettled.delete(port.id);
    return { port, verdict };
  }

  /** Everything that follows from the verdicts commits with them. */
  private async record(tx: Transaction, judged: Judged[]): Promise<void> {
    const events = judged.flatMap(({ verdict }) => verdict.event ?? []);
    tx.outbox.add(NOVA, ...events.filter((event) => this.nova.wants(event)));
    await storeVerdicts(tx, judged);
  }
}

function report({ port, verdict: { status, host } }: Judged): void {
  if (status === port.status) return;
  statusChanges.inc({ status });
  log.info({ port: port.id, host }, `Port is ${status}`);
}
