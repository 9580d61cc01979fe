import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { open, readdir, stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { canonicalAddress, Cidr, versionOf, type IpVersion } from '@deuteron/ip';
import { allNamed } from '@deuteron/platform/runtime';
import { ENVIRONMENT, run, type RunOptions } from './programs.js';

const FOLDER = '/run/netns';
const GRACE_MS = 5000;
const DEFAULT_ROUTE = { 4: '0.0.0.0/0', 6: '::/0' };

/** Takes pairs of source and target up to `--`, and then a command. No argument is ever read as shell code. */
const MOUNT_AND_RUN = 'while [ "$1" != -- ]; do mount --bind "$1" "$2" || exit; shift 2; done; shift; exec "$@"';

export interface Route {
  /** A CIDR. */
  readonly to: string;
  readonly via: string;
  readonly device: string;
}

export interface Launch {
  readonly command: readonly string[];
  /** Gets what it prints. */
  readonly outputFile: string;
  readonly env?: Readonly<Record<string, string>>;
  /** For this process alone: the folder to show at each path. */
  readonly mounts?: Readonly<Record<string, string>>;
}

interface Link {
  ifname: string;
  addr_info: { local: string; prefixlen: number; scope: string; dynamic?: boolean }[];
}

/** A named network namespace. The methods that change it compare first, so repeating them disturbs no traffic. */
export class Namespace {
  constructor(readonly name: string) {}

  static async startingWith(prefix: string): Promise<Namespace[]> {
    const names = existsSync(FOLDER) ? await readdir(FOLDER) : [];
    return names.filter((name) => name.startsWith(prefix)).map((name) => new Namespace(name));
  }

  get exists(): boolean {
    return existsSync(`${FOLDER}/${this.name}`);
  }

  async ensure(): Promise<void> {
    if (!this.exists) await run('ip', ['netns', 'add', this.name]);
    await this.ip('link', 'set', 'lo', 'up');
  }

  /** Names that the kernel lacks, such as IPv6's or an absent device's, are passed over. */
  async sysctl(values: Readonly<Record<string, number>>): Promise<void> {
    const settings = Object.entries(values).map(([name, value]) => `${name}=${value}`);
    await this.run(['sysctl', '--quiet', '--ignore', '--write', ...settings]);
  }

  /** Its processes go too, since they would keep it alive without a name. */
  async remove(): Promise<void> {
    if (!this.exists) return;
    await this.stopProcesses();
    await run('ip', ['netns', 'delete', this.name]);
  }

  run(command: readonly string[], options?: RunOptions): Promise<string> {
    return run('ip', ['netns', 'exec', this.name, ...command], options);
  }

  ip(...args: string[]): Promise<string> {
    return run('ip', ['-netns', this.name, ...args]);
  }

  /** Starts a daemon that outlives this process. The signal aborts if it ends while this process runs. */
  async launch({ command, outputFile, env, mounts = {} }: Launch): Promise<AbortSignal> {
    const pairs = Object.entries(mounts).flatMap(([target, source]) => [source, target]);
    await using output = await open(outputFile, 'w', 0o600);
    const child = spawn(
      'ip',
      ['netns', 'exec', this.name, 'sh', '-c', MOUNT_AND_RUN, 'sh', ...pairs, '--', ...command],
      {
        cwd: '/',
        env: { ...ENVIRONMENT, ...env },
        stdio: ['ignore', output.fd, output.fd],
        detached: true,
      },
    );
    const ended = new AbortController();
    child.once('exit', () => ended.abort()).unref();
    await once(child, 'spawn');
    return ended.signal;
  }

  async processes(): Promise<number[]> {
    if (!this.exists) return [];
    return (await run('ip', ['netns', 'pids', this.name])).split('\n').filter(Boolean).map(Number);
  }

  /** Whether a process runs here. Unlike `processes`, this is cheap enough to ask often. */
  async hasProcess(pid: number): Promise<boolean> {
    const statOf = (file: string) => stat(file).catch(() => undefined);
    const { own, its } = await allNamed({ own: statOf(`${FOLDER}/${this.name}`), its: statOf(`/proc/${pid}/ns/net`) });
    return own !== undefined && own.ino === its?.ino;
  }

  /** Sends SIGTERM before SIGKILL, so that a daemon can notify its peers. */
  async stopProcesses(): Promise<void> {
    const deadline = performance.now() + GRACE_MS;
    let left = await this.processes();
    for (const pid of left) signal(pid, 'SIGTERM');
    while (left.length > 0 && performance.now() < deadline) {
      await sleep(100);
      left = await this.processes();
    }
    for (const pid of left) signal(pid, 'SIGKILL');
  }

  async devices(): Promise<string[]> {
    return (await this.query<Link>('link', 'show')).map(({ ifname }) => ifname);
  }

  /** Each is `address/length`. Those that the kernel gives a device by itself stay. */
  async setAddresses(device: string, wanted: readonly string[]): Promise<void> {
    const present = (await this.query<Link>('address', 'show', 'dev', device))
      .flatMap(({ addr_info }) => addr_info)
      .filter(({ scope, dynamic }) => scope === 'global' && !dynamic)
      .map(({ local, prefixlen }) => `${local}/${prefixlen}`);
    const canonical = wanted.map((address) => address.replace(/^[^/]+/, canonicalAddress));
    for (const address of new Set(present).difference(new Set(canonical))) {
      await this.ip('address', 'delete', address, 'dev', device);
    }
    for (const address of new Set(canonical).difference(new Set(present))) {
      // Neutron has allocated the address, and a daemon cannot bind it while the kernel looks for duplicates.
      await this.ip('address', 'replace', address, 'dev', device, ...(versionOf(address) === 6 ? ['nodad'] : []));
    }
  }

  /** Makes these the static routes of the main table. */
  async setRoutes(wanted: readonly Route[]): Promise<void> {
    const words = ({ to, via, device }: Route) =>
      `${String(Cidr.parse(to))} via ${canonicalAddress(via)} dev ${device}`;
    const present = new Set([...(await this.staticRoutes(4)), ...(await this.staticRoutes(6))].map(words));
    const routes = new Set(wanted.map(words));
    for (const route of present.difference(routes)) await this.ip('route', 'delete', ...route.split(' '));
    for (const route of routes.difference(present)) {
      await this.ip('route', 'replace', ...route.split(' '), 'proto', 'static', 'onlink');
    }
  }

  /** What `ip` shows, parsed. */
  async query<T>(...args: string[]): Promise<T[]> {
    return JSON.parse((await this.ip('-json', ...args)) || '[]') as T[];
  }

  private async staticRoutes(version: IpVersion): Promise<Route[]> {
    type Shown = { dst: string; gateway?: string; dev: string };
    const routes = await this.query<Shown>(`-${version}`, 'route', 'show', 'proto', 'static');
    return routes.flatMap(({ dst, gateway, dev }) =>
      gateway ? { to: dst === 'default' ? DEFAULT_ROUTE[version] : dst, via: gateway, device: dev } : [],
    );
  }
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
