import { setTimeout as sleep } from 'node:timers/promises';
import { TRANSLATOR, type RepairReply, type RepairScope } from '@deuteron/bus';
import { RemoteFailure, type RpcClient } from '@deuteron/platform/messaging';
import { createLogger, newRequestId, Task, withRequestId } from '@deuteron/platform/runtime';
import { Counter, Gauge } from 'prom-client';

const log = createLogger('repair');

const PAGE_TIMEOUT_MS = 30_000;

const sweptKeys = new Counter({
  name: 'deuteron_sweep_keys_total',
  help: 'Keys that sweeps checked, and of those the ones repaired, only reported, or failed.',
  labelNames: ['scope', 'outcome'],
});
const lastSweep = new Gauge({
  name: 'deuteron_sweep_last_success_timestamp_seconds',
  help: 'When a sweep last reached its final page.',
  labelNames: ['scope'],
});

/**
 * Walks the translator through a scope of keys, a page at a time. It keeps its place and its schedule while stopped:
 * Northbound's leader, and the lock with it, can change more often than a large cloud takes to sweep.
 */
export class Sweep extends Task {
  private after: string | undefined;
  private dueAt: number;

  constructor(
    private readonly rpc: RpcClient,
    private readonly scope: RepairScope,
    private readonly intervalMs: number,
  ) {
    super(`sweep ${scope} keys`, (signal) => this.step(signal), { everyMs: 0 });
    // A translator compares all keys by itself when it starts.
    this.dueAt = scope === 'all' ? performance.now() + intervalMs : 0;
  }

  private async step(signal: AbortSignal): Promise<void> {
    await sleep(Math.max(0, this.dueAt - performance.now()), null, { signal });
    const began = performance.now();
    const page = await withRequestId(newRequestId(), () => unlessAborted(this.repairPage(), signal));
    this.record(page);
    this.after = page.next ?? undefined;
    const now = performance.now();
    // Resting as long as the page took leaves the translator at least half its time, however slow it is.
    this.dueAt = now + (page.next === null ? this.intervalMs : now - began);
  }

  private async repairPage(): Promise<RepairReply> {
    const { scope, after } = this;
    try {
      return await this.rpc.call(TRANSLATOR, 'repair', { scope, after }, { timeoutMs: PAGE_TIMEOUT_MS });
    } catch (error) {
      // A translator of another release may not understand our place.
      if (error instanceof RemoteFailure) this.after = undefined;
      throw error;
    }
  }

  private record({ next, checked, repaired, reported, orphans, failed }: RepairReply): void {
    const { scope } = this;
    const counts = { checked, repaired, reported, failed: failed.length };
    for (const [outcome, count] of Object.entries(counts)) sweptKeys.inc({ scope, outcome }, count);
    if (next === null) lastSweep.setToCurrentTime({ scope });

    if (repaired > 0) log.info({ scope }, `Repaired ${repaired} objects in Northbound`);
    if (reported > 0) log.warn({ scope }, `${reported} objects differ in Northbound; see "deuteron ovn sync"`);
    if (orphans.length > 0) log.warn({ scope, orphans }, 'Northbound has rows of objects that SQL knows nothing of');
    if (failed.length > 0) log.error({ scope, failed }, `Could not repair ${failed.length} objects`);
  }
}

/** A stop must not wait for a translator that is down. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(new Error('the sweep was stopped'));
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
