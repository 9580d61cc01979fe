import { watch, type FSWatcher } from 'node:fs';
import { join } from 'node:path';
import { run } from '@deuteron/node/host';
import { messageOf } from '@deuteron/platform/runtime';
import type { DaemonHome, DaemonListener, IkeDaemon, TunnelState } from '../ike-daemon.js';
import type { Settings } from '../options.js';
import { convertEach, type Tunnel } from '../tunnel.js';
import { configFile, entryOf, secretsFile, type Entry } from './config.js';
import { DaemonLog } from './log.js';
import { parseStatus, type Status } from './status.js';

const SOCKET = 'run/pluto.ctl';
const CONFIG = 'etc/ipsec.conf';
const SECRETS = 'etc/ipsec.secrets';
const LOG = 'pluto.log';
/** whack's exit code after a warning, such as that a key is short. */
const WARNED = 3;

/** Drives pluto with addconn and whack, and follows its log. */
export class Libreswan implements IkeDaemon {
  private readonly log: DaemonLog;
  private watcher?: FSWatcher;
  private entries: Entry[] = [];
  private status: Status = parseStatus('');

  constructor(
    private readonly home: DaemonHome,
    private readonly settings: Settings,
    private readonly listener: DaemonListener,
  ) {
    this.log = new DaemonLog(home.path(LOG));
  }

  async attach(): Promise<boolean> {
    if (this.watcher) return false;
    if ((await this.home.namespace.processes()).length === 0 || !(await this.answers())) await this.start();
    this.watcher = watch(this.home.path(LOG), () => this.listener.changed());
    return true;
  }

  async load(tunnels: readonly Tunnel[]): Promise<Map<string, string>> {
    const salt = await this.home.salt();
    const updown = this.program('_updown.xfrm');
    const { converted: entries, refusals } = convertEach(tunnels, (tunnel) => entryOf(tunnel, salt, updown));
    const wanted = new Set(entries.flatMap(({ conns }) => [...conns.keys()]));
    const { loaded } = await this.readStatus();
    for (const name of loaded.difference(wanted)) await this.whack('--name', name, '--delete');

    await this.home.write(CONFIG, configFile(entries));
    await this.home.write(SECRETS, secretsFile(entries));
    // This reads the keys and the namespace's addresses.
    await this.whack('--listen');
    for (const name of wanted.difference(loaded)) await this.add(name);

    const { loaded: accepted } = await this.readStatus();
    for (const { id, conns } of entries) {
      const refused = [...conns.keys()].find((name) => !accepted.has(name));
      if (refused) refusals.set(id, `Libreswan refuses it: ${await this.errorAbout(refused)}`);
    }
    this.entries = entries.filter(({ id }) => !refusals.has(id));
    return refusals;
  }

  async states(): Promise<Map<string, TunnelState>> {
    const { established, busy } = (this.status = await this.readStatus());
    await this.drainLog();
    return new Map(
      this.entries.map(({ id, conns }) => {
        const missing = [...conns.keys()].filter((name) => !established.has(name));
        const negotiating = missing.some((name) => busy.has(name));
        return [id, { up: missing.length < conns.size, complete: missing.length === 0, negotiating }];
      }),
    );
  }

  /** pluto keeps trying by itself, and ending an IKE SA would end the other tunnels that share it. */
  async initiate(id: string): Promise<void> {
    for (const name of this.entries.find((entry) => entry.id === id)?.conns.keys() ?? []) {
      if (!this.status.established.has(name)) await this.whack('--name', name, '--initiate', '--asynchronous');
    }
  }

  detach(): void {
    this.watcher?.close();
    this.watcher = undefined;
  }

  private async answers(): Promise<boolean> {
    const socket = await this.home.connect(SOCKET);
    return socket?.destroy() !== undefined;
  }

  /** It gets an /etc of its own, because at its start it loads the connections of /etc/ipsec.conf whatever it is told. */
  private async start(): Promise<void> {
    const { home } = this;
    await home.reset(['run', 'etc', 'nss']);
    await home.write(CONFIG, configFile([]));
    await Promise.all([SECRETS, LOG].map((name) => home.write(name, '')));
    await run('certutil', ['-N', '--empty-password', '-d', `sql:${home.path('nss')}`]);
    const paths = {
      config: CONFIG,
      secretsfile: SECRETS,
      logfile: LOG,
      rundir: 'run',
      dumpdir: 'run',
      nssdir: 'nss',
      ipsecdir: 'etc',
    };
    const flags = Object.entries(paths).flatMap(([flag, name]) => [`--${flag}`, home.path(name)]);
    const command = [this.program('pluto'), '--nofork', ...flags];
    (await home.launch({ command, mounts: { '/etc': home.path('etc') } }, SOCKET)).destroy();
    // It listens before it has checked the kernel and its own installation.
    await this.readStatus().catch(async (cause: unknown) => {
      const fatal = /FATAL.*/.exec((await this.log.peek()).join('\n'));
      throw fatal ? new Error(`pluto did not start: ${fatal[0]}`, { cause }) : cause;
    });
  }

  /** Whether pluto has taken the connection shows in its status, and if not, why in its log. */
  private async add(name: string): Promise<void> {
    const args = ['--ctlsocket', this.home.path(SOCKET), '--config', this.home.path(CONFIG), name];
    await run(this.program('addconn'), args).catch((error: unknown) => this.listener.logged(messageOf(error), []));
  }

  private async errorAbout(name: string): Promise<string> {
    const lines = await this.log.peek();
    return (
      lines.findLast((line) => line.includes(name))?.replace(/^.*?": (failed to add connection: )?/, '') ??
      'addconn failed'
    );
  }

  private async readStatus(): Promise<Status> {
    return parseStatus(await this.whack('--status'));
  }

  private async drainLog(): Promise<void> {
    for (const line of await this.log.take()) {
      const about = this.entries.filter(({ conns }) => conns.has(/"([^"]+)"/.exec(line)?.[1] ?? ''));
      this.listener.logged(
        line,
        about.map(({ id }) => id),
      );
    }
  }

  /** After a failure, the next `attach` finds out whether pluto still runs. */
  private async whack(...args: string[]): Promise<string> {
    try {
      return await run(this.program('whack'), ['--ctlsocket', this.home.path(SOCKET), ...args], { allow: [WARNED] });
    } catch (error) {
      this.detach();
      throw error;
    }
  }

  private program(name: string): string {
    return join(this.settings.programs, name);
  }
}
