import { Counter, Gauge } from 'prom-client';
import { messageOf } from './errors.js';
import { createLogger } from './logging.js';
import { withRequestId } from './request-id.js';
import { type Backoff, backoffDelay } from './time.js';
import { vitals } from './vitals.js';

const log = createLogger('task');
const runs = new Counter({
  name: 'deuteron_task_runs_total',
  help: 'Runs of a background task, by outcome.',
  labelNames: ['task', 'outcome'],
});
const lastSuccess = new Gauge({
  name: 'deuteron_task_last_success_timestamp_seconds',
  help: 'When a background task last ran to its end.',
  labelNames: ['task'],
});

export interface TaskOptions {
  /** The pause between runs when nothing wakes the task. Without it, only `wake()` and failures bring another run. */
  readonly everyMs?: number;
  readonly backoff?: Backoff;
}

const DEFAULT_BACKOFF: Backoff = { firstMs: 100, maxMs: 5000 };

/**
 * One idempotent job, started by a signal or by a timer. Runs never overlap, and every `wake()` is followed by a run that
 * begins after it, so a signal only has to say "look again". The job's argument aborts when the task is told to stop.
 */
export class Task {
  private stopper?: AbortController;
  private finished: Promise<void> = Promise.resolve();
  private woken = false;
  private runsOnRequest = false;
  private interruptPause?: () => void;

  constructor(
    readonly name: string,
    private readonly job: (stopping: AbortSignal) => Promise<unknown>,
    private readonly options: TaskOptions = {},
  ) {}

  /**
   * Whether a run that `start()` or `wake()` asked for is due or under way. Runs that the timer starts do not count, nor
   * does a job that sets its own pace (`everyMs: 0`), since a service would then never be idle.
   */
  get busy(): boolean {
    return this.options.everyMs !== 0 && (this.woken || this.runsOnRequest);
  }

  /** Runs the job now, and from then on. A stopped task can be started again. */
  start(): void {
    if (this.stopper) return;
    this.woken = true;
    vitals.workers.add(this);
    runs.inc({ task: this.name, outcome: 'failure' }, 0);
    const { signal } = (this.stopper = new AbortController());
    this.finished = this.finished.then(() => withRequestId(undefined, () => this.loop(signal)));
  }

  /** Asks for a run. After a failure it shortens the back-off to its first step. A stopped task stays stopped. */
  wake(): void {
    this.woken = true;
    this.interruptPause?.();
  }

  /** Resolves once the run in progress, if any, has ended. */
  async stop(): Promise<void> {
    this.stopper?.abort();
    this.stopper = undefined;
    this.interruptPause?.();
    await this.finished;
    vitals.troubles.delete(this);
    this.leaveUnlessRestarted();
  }

  private leaveUnlessRestarted(): void {
    if (!this.stopper) vitals.workers.delete(this);
  }

  private async loop(stopping: AbortSignal): Promise<void> {
    const { everyMs, backoff = DEFAULT_BACKOFF } = this.options;
    const isDue = () => this.woken || stopping.aborted;
    let failures = 0;
    while (!stopping.aborted) {
      this.runsOnRequest = this.woken;
      this.woken = false;
      failures = await this.run(stopping, failures);
      this.runsOnRequest = false;
      if (failures === 0) {
        await this.pause(everyMs, isDue);
      } else {
        await this.pause(backoff.firstMs, () => stopping.aborted);
        if (failures > 1) await this.pause(backoffDelay(backoff, failures) - backoff.firstMs, isDue);
      }
    }
  }

  /** Returns the number of failures in a row. */
  private async run(stopping: AbortSignal, earlierFailures: number): Promise<number> {
    const task = this.name;
    try {
      await this.job(stopping);
      vitals.troubles.delete(this);
      runs.inc({ task, outcome: 'success' });
      lastSuccess.setToCurrentTime({ task });
      if (earlierFailures > 0) log.info({ task, failures: earlierFailures }, `Task ${task} works again`);
      return 0;
    } catch (err) {
      if (stopping.aborted) return earlierFailures;
      const failures = earlierFailures + 1;
      vitals.troubles.set(this, messageOf(err));
      runs.inc({ task, outcome: 'failure' });
      // A long outage is logged ever more rarely: at failures 1, 2, 4, 8 and so on.
      log[Number.isInteger(Math.log2(failures)) ? 'warn' : 'debug']({ task, failures, err }, `Task ${task} failed`);
      return failures;
    }
  }

  private async pause(ms: number | undefined, isOver: () => boolean): Promise<void> {
    if (isOver()) return;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resume) => {
      if (ms !== undefined) timer = setTimeout(resume, ms);
      this.interruptPause = () => {
        if (isOver()) resume();
      };
    });
    clearTimeout(timer);
  }
}
