import { statSync } from 'node:fs';
import type { Daemon } from '../../../tools/cloud/daemon.ts';

const LINES_SHOWN = 15;

function compact(line: string): string {
  try {
    const { time, level, msg, ...fields } = JSON.parse(line);
    for (const routine of ['pid', 'service', 'topic', 'health_url', 'config_files', 'options']) delete fields[routine];
    return `${time.slice(11, 23)} ${level} ${msg} ${Object.keys(fields).length > 0 ? JSON.stringify(fields) : ''}`;
  } catch {
    return line;
  }
}

/** What some daemons have logged since a moment, kept for the report of a failed test. */
export class Logs {
  readonly #daemons: () => Daemon[];
  #marks = new Map<Daemon, number>();

  constructor(daemons: () => Daemon[]) {
    this.#daemons = daemons;
  }

  mark(): void {
    const sizeOf = (daemon: Daemon) => statSync(daemon.logFile, { throwIfNoEntry: false })?.size ?? 0;
    this.#marks = new Map(this.#daemons().map((daemon) => [daemon, sizeOf(daemon)]));
  }

  sinceMark(): string {
    return this.#daemons()
      .map((daemon) => this.#excerpt(daemon))
      .join('');
  }

  /** The last lines, and before them the last warnings and errors, which later requests may have pushed out. */
  #excerpt(daemon: Daemon): string {
    const fresh = Buffer.from(daemon.log()).subarray(this.#marks.get(daemon) ?? 0);
    const lines = fresh.toString().split('\n').filter(Boolean);
    if (lines.length === 0) return '';
    const troubles = lines.slice(0, -LINES_SHOWN).filter((line) => /warn|error|fatal/i.test(line));
    const shown = [...troubles.slice(-LINES_SHOWN), ...lines.slice(-LINES_SHOWN)];
    return `Log of ${daemon.name}:\n${shown.map((line) => `  ${compact(line).slice(0, 2000)}\n`).join('')}`;
  }
}
