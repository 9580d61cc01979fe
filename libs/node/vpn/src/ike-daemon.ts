import { randomBytes } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Launch, Namespace } from '@deuteron/node/host';
import type { Tunnel } from './tunnel.js';

const START_TIMEOUT_MS = 60_000;

export interface TunnelState {
  /** It has a CHILD_SA. */
  readonly up: boolean;
  /** It has one for all its CIDRs. */
  readonly complete: boolean;
  readonly negotiating: boolean;
}

export interface DaemonListener {
  /** Its state may differ now, or it has ended. */
  changed(): void;
  /** A line of its log, and the connections that the line is about. */
  logged(line: string, ids: readonly string[]): void;
}

/** One router's IKE daemon. It keeps running while the agent is stopped. */
export interface IkeDaemon {
  /** Finds it, or starts it. True if that was needed, and so it may lack its tunnels. */
  attach(): Promise<boolean>;
  /** Makes these its tunnels, and leaves those that it has already undisturbed. Returns, by id, why it refused any. */
  load(tunnels: readonly Tunnel[]): Promise<Map<string, string>>;
  /** By id, for the tunnels last loaded. */
  states(): Promise<Map<string, TunnelState>>;
  /** Begins anew to negotiate what the tunnel lacked at the last call of `states`. */
  initiate(id: string): Promise<void>;
  detach(): void;
}

/** Where a daemon runs: a namespace, and a folder that only root can read. */
export class DaemonHome {
  constructor(
    readonly namespace: Namespace,
    private readonly folder: string,
  ) {}

  path(name: string): string {
    return join(this.folder, name);
  }

  async write(name: string, content: string | Buffer): Promise<void> {
    await writeFile(this.path(name), content, { mode: 0o600 });
  }

  /** It lasts as long as the daemon. */
  salt(): Promise<Buffer> {
    return readFile(this.path('salt'));
  }

  /** Ends whatever runs here, which may be the daemon of Neutron's own agent, and removes its files. */
  async clear(): Promise<void> {
    await this.namespace.stopProcesses();
    await rm(this.folder, { recursive: true, force: true });
  }

  async reset(subfolders: readonly string[]): Promise<void> {
    await this.clear();
    for (const name of subfolders) await mkdir(this.path(name), { recursive: true, mode: 0o700 });
    await this.write('salt', randomBytes(32));
  }

  /** Undefined if nothing listens. */
  async connect(socketName: string): Promise<Socket | undefined> {
    const socket = connect(this.path(socketName));
    try {
      await once(socket, 'connect');
      return socket;
    } catch (error) {
      if (['ENOENT', 'ECONNREFUSED'].includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
      throw error;
    }
  }

  /** Starts a daemon, and connects to its control socket. */
  async launch(launch: Omit<Launch, 'outputFile'>, socketName: string): Promise<Socket> {
    const outputFile = this.path('output.log');
    const ended = await this.namespace.launch({ ...launch, outputFile });
    const deadline = performance.now() + START_TIMEOUT_MS;
    while (!ended.aborted && performance.now() < deadline) {
      await sleep(50);
      const socket = await this.connect(socketName);
      if (socket) return socket;
    }
    const lastLines = (await readFile(outputFile, 'utf8')).trim().split('\n').slice(-3).join('; ');
    throw new Error(`${launch.command.join(' ')} did not start: ${lastLines}`);
  }
}
