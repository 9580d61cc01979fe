import { type ChildProcess, spawn } from 'node:child_process';
import type { ServiceReport } from '@deuteron/platform/runtime';
import { serviceEnvironment } from '../services.js';

export type Started = Extract<ServiceReport, { event: 'started' }>;

export interface Ending {
  /** Exit code 0, or a signal to stop that came before the service could handle it. */
  readonly clean: boolean;
  readonly cause: string;
  /** Why the service would not start, if it said so. */
  readonly refusal?: string;
}

/**
 * One run of one service. It stays in our process group, so a signal to the group reaches it, and it holds an IPC
 * channel, whose closing tells it to stop if we are killed.
 */
export class ServiceProcess {
  readonly ended: Promise<Ending>;
  private readonly child: ChildProcess;
  private hasStarted = false;

  constructor(args: readonly string[], onStarted: (report: Started) => void) {
    this.child = spawn(process.execPath, args, {
      env: serviceEnvironment(),
      stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
    });
    let refusal: string | undefined;
    this.child.on('message', (report: ServiceReport) => {
      if (report.event === 'refused') {
        refusal = report.reason;
      } else {
        this.hasStarted = true;
        onStarted(report);
      }
    });
    this.ended = new Promise((resolve) => {
      this.child.on('error', (error) => resolve({ clean: false, cause: error.message }));
      // Unlike 'exit', 'close' comes after the last message.
      this.child.on('close', (code, signal) => {
        const clean = code === 0 || signal === 'SIGTERM' || signal === 'SIGINT';
        resolve({ clean, cause: signal ?? `exit code ${String(code)}`, refusal });
      });
    });
  }

  /** A process that is still loading would die of SIGHUP. */
  reload(): void {
    if (this.hasStarted) this.child.kill('SIGHUP');
  }

  stop(killAfterMs: number): void {
    this.child.kill('SIGTERM');
    const timer = setTimeout(() => this.child.kill('SIGKILL'), killAfterMs);
    void this.ended.then(() => clearTimeout(timer));
  }
}
