import { setTimeout as sleep } from 'node:timers/promises';
import { type Backoff, backoffDelay, createLogger, StartupError } from '@deuteron/platform/runtime';
import { type Ending, ServiceProcess, type Started } from './service-process.js';

export interface SupervisedService {
  readonly name: string;
  /** Node's arguments. */
  readonly args: readonly string[];
}

export interface SupervisorPlan {
  readonly services: readonly SupervisedService[];
  readonly stopTimeoutMs: number;
  /** Options that are set, and that the supervisor itself does not know. */
  readonly unknownOptions: readonly string[];
}

const log = createLogger('supervisor');
const RESTART_BACKOFF: Backoff = { firstMs: 200, maxMs: 5000 };
/** A run this long shows that the service works, so its next restart is quick again. */
const STABLE_MS = 30_000;
/** A service enforces the stop timeout itself; SIGKILL is for one that cannot. */
const KILL_GRACE_MS = 1000;

/** Keeps a set of services running until it is told to stop. */
export class Supervisor {
  private readonly stopper = new AbortController();
  private readonly running = new Set<ServiceProcess>();
  private readonly firstStarts = new Map<string, Started>();
  private refusal?: StartupError;

  constructor(private readonly plan: SupervisorPlan) {}

  /**
   * Resolves once every service has ended, to whether all stopped cleanly. Rejects if one refused its first start:
   * trying again would not help, and half a control plane is of no use.
   */
  async run(): Promise<boolean> {
    const outcomes = await Promise.all(this.plan.services.map((service) => this.keepRunning(service)));
    if (this.refusal) throw this.refusal;
    return outcomes.every(Boolean);
  }

  stop(): void {
    if (this.isStopping()) return;
    this.stopper.abort();
    for (const each of this.running) each.stop(this.plan.stopTimeoutMs + KILL_GRACE_MS);
  }

  reload(): void {
    for (const each of this.running) each.reload();
  }

  private isStopping(): boolean {
    return this.stopper.signal.aborted;
  }

  private async keepRunning(service: SupervisedService): Promise<boolean> {
    const { name } = service;
    let failures = 0;
    while (!this.isStopping()) {
      const began = performance.now();
      const { clean, cause, refusal } = await this.runOnce(service);
      if (this.isStopping()) {
        if (!clean && !this.refusal) log.error({ child: name }, `${name} did not stop cleanly (${cause})`);
        return clean;
      }
      if (refusal !== undefined && !this.firstStarts.has(name)) {
        this.refusal = new StartupError(`${name} cannot start: ${refusal}`);
        this.stop();
        return false;
      }
      failures = performance.now() - began > STABLE_MS ? 1 : failures + 1;
      const delay = backoffDelay(RESTART_BACKOFF, failures);
      log[clean ? 'warn' : 'error']({ child: name }, `${name} ended (${refusal ?? cause}); restarting in ${delay} ms`);
      await sleep(delay, undefined, { signal: this.stopper.signal }).catch(() => undefined);
    }
    return true;
  }

  private async runOnce({ name, args }: SupervisedService): Promise<Ending> {
    const run = new ServiceProcess(args, (report) => this.noteStart(name, report));
    this.running.add(run);
    const ending = await run.ended;
    this.running.delete(run);
    return ending;
  }

  private noteStart(name: string, report: Started): void {
    if (this.firstStarts.has(name)) return;
    this.firstStarts.set(name, report);
    if (this.firstStarts.size < this.plan.services.length) return;

    log.info({ services: [...this.firstStarts.keys()] }, 'All services have started');
    const reports = [...this.firstStarts.values()];
    const options = this.plan.unknownOptions.filter((option) =>
      reports.every(({ unknownOptions }) => unknownOptions.includes(option)),
    );
    if (options.length > 0) log.warn({ options }, 'These options are set, but no running service uses them');
  }
}
