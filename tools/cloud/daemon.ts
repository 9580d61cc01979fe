import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { eventually } from './wait.ts';

const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 20_000;
const ENDING_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGKILL'];

type Variables = Record<string, string>;

/** The caller's OS_* and OVN_* variables would override the cloud's configuration, and a plain user's PATH lacks sbin. */
function environment(variables: Variables = {}): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(OS|OVN|OVS|RABBITMQ)_/.test(name));
  return { ...Object.fromEntries(inherited), PATH: `${process.env.PATH ?? ''}:/usr/sbin:/sbin`, ...variables };
}

/** Runs a program to its end and returns what it printed. A failure carries `code`, `stdout` and `stderr`. */
export async function run(program: string, args: string[], options?: RunOptions): Promise<string> {
  return (await execute(program, args, options)).stdout;
}

export interface RunOptions {
  env?: Variables;
  input?: string;
}

export function execute(program: string, args: string[], { env, input }: RunOptions = {}) {
  const running = promisify(execFile)(program, args, { env: environment(env), maxBuffer: 2 ** 28 });
  // A program that ends without reading its input says why by its exit code.
  running.child.stdin?.on('error', () => undefined).end(input);
  return running;
}

/** What precedes a command for root to run it as another user. A change of user forgets the signal, so it is set again. */
export function asUser(user: string): [string, ...string[]] {
  return ['setpriv', `--reuid=${user}`, `--regid=${user}`, '--clear-groups', '--pdeathsig', 'KILL'];
}

export interface DaemonSpec {
  name: string;
  /** Its working directory, which also gets `<name>.log`. */
  folder: string;
  command: string[];
  env?: Variables;
  /** Rejects until the daemon serves. */
  ready?: () => Promise<unknown>;
}

/**
 * A server process that can be stopped, killed, paused and started again. It has a process group of its own, so Ctrl-C
 * reaches only its starter, and the kernel kills it when that starter dies, however that happens.
 */
export class Daemon {
  readonly name: string;
  readonly logFile: string;
  readonly #spec: DaemonSpec;
  #child?: ChildProcess;
  #paused = false;
  #toldToEnd = true;

  constructor(spec: DaemonSpec) {
    this.#spec = spec;
    this.name = spec.name;
    this.logFile = join(spec.folder, `${spec.name}.log`);
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  get state(): 'running' | 'paused' | 'stopped' | 'crashed' {
    if (!this.#child) return this.#toldToEnd ? 'stopped' : 'crashed';
    return this.#paused ? 'paused' : 'running';
  }

  /** Everything it has printed, over all its starts. */
  log(): string {
    return existsSync(this.logFile) ? readFileSync(this.logFile, 'utf8') : '';
  }

  /** Starts it unless it runs, and waits until it serves. */
  async start(): Promise<void> {
    const child = this.#child ?? (await this.#spawn());
    const died = new AbortController();
    child.once('exit', () => died.abort(new Error('it exited')));
    try {
      await eventually(() => this.#spec.ready?.(), { timeoutMs: START_TIMEOUT_MS, signal: died.signal });
    } catch (cause) {
      await this.kill();
      const lastLines = this.log().split('\n').slice(-25).join('\n');
      throw new Error(`${this.name} did not start (${String(cause)}). The end of ${this.logFile}:\n${lastLines}`, {
        cause,
      });
    }
  }

  /** Starts it without waiting until it serves. */
  async launch(): Promise<void> {
    if (!this.#child) await this.#spawn();
  }

  /** Asks it to stop, and kills it if it takes too long. Resolves to its exit code, or null after a fatal signal. */
  async stop(): Promise<number | null> {
    this.signal('SIGTERM');
    this.resume();
    const impatience = setTimeout(() => this.signal('SIGKILL'), STOP_TIMEOUT_MS);
    return this.exited().finally(() => clearTimeout(impatience));
  }

  async kill(): Promise<void> {
    this.signal('SIGKILL');
    await this.exited();
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  /** Freezes it: its sockets stay open and nothing answers. */
  pause(): void {
    this.signal('SIGSTOP');
    this.#paused = true;
  }

  resume(): void {
    this.signal('SIGCONT');
    this.#paused = false;
  }

  signal(signal: NodeJS.Signals): void {
    if (ENDING_SIGNALS.includes(signal)) this.#toldToEnd = true;
    this.#child?.kill(signal);
  }

  async exited(): Promise<number | null> {
    const child = this.#child;
    if (!child) return null;
    child.ref();
    await once(child, 'exit');
    return child.exitCode;
  }

  async whileStopped<T>(action: () => T | Promise<T>): Promise<T> {
    await this.stop();
    return this.#startAfter(action);
  }

  async whileKilled<T>(action: () => T | Promise<T>): Promise<T> {
    await this.kill();
    return this.#startAfter(action);
  }

  async whilePaused<T>(action: () => T | Promise<T>): Promise<T> {
    this.pause();
    try {
      return await action();
    } finally {
      this.resume();
    }
  }

  async #startAfter<T>(action: () => T | Promise<T>): Promise<T> {
    try {
      return await action();
    } finally {
      await this.start();
    }
  }

  async #spawn(): Promise<ChildProcess> {
    const { folder, command, env } = this.#spec;
    mkdirSync(folder, { recursive: true });
    const log = openSync(this.logFile, 'a');
    const child = spawn('setpriv', ['--pdeathsig', 'KILL', ...command], {
      cwd: folder,
      env: environment(env),
      stdio: ['ignore', log, log],
      detached: true,
    });
    closeSync(log);
    child.unref();
    this.#child = child;
    this.#paused = this.#toldToEnd = false;
    child.once('exit', () => (this.#child = undefined));
    await once(child, 'spawn');
    return child;
  }
}

/** Like `Promise.all`, but lets every start finish before it fails, so that whatever did start can be stopped. */
export async function startAll(parts: { start(): Promise<unknown> }[]): Promise<void> {
  const starts = parts.map((part) => part.start());
  await Promise.allSettled(starts);
  await Promise.all(starts);
}

/** Resolves at Ctrl-C or SIGTERM, or to the first of the daemons that ends before then. */
export function untilInterrupted(daemons: Daemon[]): Promise<Daemon | undefined> {
  return new Promise((resolve) => {
    // The listeners stay: npm passes on the Ctrl-C that the terminal has already delivered.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve(undefined));
    for (const daemon of daemons) void daemon.exited().then(() => resolve(daemon));
  });
}
