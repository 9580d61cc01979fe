import { execFile } from 'node:child_process';

const TIMEOUT_MS = 60_000;

/** The agent's own variables can hold passwords, and a service's PATH often lacks sbin. */
export const ENVIRONMENT = { PATH: `${process.env['PATH'] ?? '/usr/bin:/bin'}:/usr/sbin:/sbin`, LC_ALL: 'C' };

export class ProgramFailed extends Error {
  override readonly name = 'ProgramFailed';

  constructor(
    command: readonly string[],
    /** What it printed, or else why it could not run. */
    readonly output: string,
  ) {
    super(`"${command.join(' ')}" failed: ${output}`);
  }
}

export interface RunOptions {
  /** Exit codes that count as success, besides 0. */
  readonly allow?: readonly number[];
}

/** Runs a program to its end, without a shell, and returns what it printed. Arguments are public: pass no secret. */
export function run(program: string, args: readonly string[], { allow = [] }: RunOptions = {}): Promise<string> {
  const options = { env: ENVIRONMENT, timeout: TIMEOUT_MS, maxBuffer: 2 ** 26 };
  return new Promise((resolve, reject) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      if (!error || allow.includes(Number(error.code ?? NaN))) resolve(stdout);
      else reject(new ProgramFailed([program, ...args], (stderr || stdout).trim() || error.message));
    });
  });
}
