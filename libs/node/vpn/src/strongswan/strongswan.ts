import type { Socket } from 'node:net';
import { join } from 'node:path';
import type { DaemonHome, DaemonListener, IkeDaemon, TunnelState } from '../ike-daemon.js';
import type { Settings } from '../options.js';
import type { Tunnel } from '../tunnel.js';
import { daemonSettings, peersOf, type Peer } from './config.js';
import { listIn, sectionsOf, textIn, type Message } from './message.js';
import { CommandFailed, Vici } from './vici.js';

const SOCKET = 'run/charon.vici';
const ESTABLISHED = ['INSTALLED', 'UPDATING', 'REKEYING', 'REKEYED'];
const CHILD_TASKS = ['CHILD_CREATE', 'QUICK_MODE'];
/** Makes a command return once it has begun. */
const NO_WAIT = { timeout: '-1' };

interface IkeSa {
  readonly name: string;
  readonly id: string;
  /** We have begun it, and it is not established yet. */
  readonly connecting: boolean;
  readonly makingChild: boolean;
  readonly children: { name: string; id: string; established: boolean }[];
}

/** Drives charon over VICI, so keys are never on disk and no text of a user's is ever parsed. */
export class StrongSwan implements IkeDaemon {
  private connection?: Vici;
  private peers: Peer[] = [];
  private sas: IkeSa[] = [];

  constructor(
    private readonly home: DaemonHome,
    private readonly settings: Settings,
    private readonly listener: DaemonListener,
  ) {}

  async attach(): Promise<boolean> {
    if (this.connection?.open) return false;
    const changed = () => this.listener.changed();
    this.connection = new Vici((await this.home.connect(SOCKET)) ?? (await this.start()), changed);
    await this.vici.on('ike-updown', changed);
    await this.vici.on('child-updown', changed);
    await this.vici.on('log', (event) => {
      const peer = this.peers.find(({ name }) => name === event['ikesa-name']);
      this.listener.logged(textIn(event, 'msg'), [...(peer?.children.keys() ?? [])]);
    });
    return true;
  }

  async load(tunnels: readonly Tunnel[]): Promise<Map<string, string>> {
    const wanted = peersOf(tunnels, await this.home.salt());
    await this.unloadAllBut(new Set(wanted.map(({ name }) => name)));
    const refusals = new Map<string, string>();
    const loaded = [];
    for (const peer of wanted) {
      const refusal =
        (await this.attempt('load-shared', peer.secret)) ?? (await this.attempt('load-conn', peer.connection));
      if (refusal === undefined) loaded.push(peer);
      else for (const id of peer.children.keys()) refusals.set(id, `strongSwan refuses it: ${refusal}`);
    }
    this.peers = loaded;
    await this.terminateUnwanted();
    return refusals;
  }

  async states(): Promise<Map<string, TunnelState>> {
    this.sas = await this.listSas();
    const states = new Map<string, TunnelState>();
    for (const peer of this.peers) {
      const negotiating = this.sasOf(peer).some(({ connecting, makingChild }) => connecting || makingChild);
      for (const [id, children] of peer.children) {
        const missing = this.missing(peer, id).length;
        states.set(id, { up: missing < children.length, complete: missing === 0, negotiating });
      }
    }
    return states;
  }

  async initiate(id: string): Promise<void> {
    const peer = this.peers.find(({ children }) => children.has(id));
    if (!peer) return;
    for (const sa of this.sasOf(peer)) if (sa.connecting) await this.terminate(sa);
    for (const child of this.missing(peer, id)) await this.attempt('initiate', { ike: peer.name, child, ...NO_WAIT });
  }

  detach(): void {
    this.connection?.close();
  }

  private get vici(): Vici {
    if (!this.connection) throw new TypeError('Not attached to charon');
    return this.connection;
  }

  /** Its pid file and socket have fixed places in /run. Debian's AppArmor profile lets it read `charon.*` there. */
  private async start(): Promise<Socket> {
    await this.home.reset(['run']);
    await this.home.write('run/charon.conf', daemonSettings(this.settings.inUserspace));
    const command = [join(this.settings.programs, 'charon')];
    const env = { STRONGSWAN_CONF: '/run/charon.conf' };
    return this.home.launch({ command, env, mounts: { '/run': this.home.path('run') } }, SOCKET);
  }

  private async unloadAllBut(wanted: ReadonlySet<string>): Promise<void> {
    for (const name of listIn(await this.vici.command('get-conns'), 'conns')) {
      if (!wanted.has(name)) await this.vici.command('unload-conn', { name });
    }
    for (const id of listIn(await this.vici.command('get-shared'), 'keys')) {
      if (!wanted.has(id)) await this.vici.command('unload-shared', { id });
    }
  }

  private async terminateUnwanted(): Promise<void> {
    for (const sa of await this.listSas()) {
      const peer = this.peers.find(({ name }) => name === sa.name);
      // A peer's SA has no name of ours until it has said who it is.
      if (!peer && sa.name.startsWith('peer-')) await this.terminate(sa);
      if (!peer) continue;
      const wanted = [...peer.children.values()].flat();
      for (const { name, id } of sa.children) {
        if (!wanted.includes(name)) await this.attempt('terminate', { 'child-id': id, ...NO_WAIT });
      }
    }
  }

  /** It may have ended by itself meanwhile. */
  private async terminate({ id }: IkeSa): Promise<void> {
    await this.attempt('terminate', { 'ike-id': id, force: 'yes', ...NO_WAIT });
  }

  /** Returns charon's error message, if the command failed. */
  private async attempt(command: string, args: Message): Promise<string | undefined> {
    try {
      await this.vici.command(command, args);
      return undefined;
    } catch (error) {
      if (error instanceof CommandFailed) return error.message;
      throw error;
    }
  }

  private async listSas(): Promise<IkeSa[]> {
    return (await this.vici.collect('list-sas', 'list-sa')).flatMap(sectionsOf).map(([name, sa]) => ({
      name,
      id: textIn(sa, 'uniqueid'),
      connecting: sa['state'] === 'CONNECTING' && sa['initiator'] === 'yes',
      makingChild: [...listIn(sa, 'tasks-active'), ...listIn(sa, 'tasks-queued')].some((task) =>
        CHILD_TASKS.includes(task),
      ),
      children: sectionsOf(sa['child-sas']).map(([, child]) => ({
        name: textIn(child, 'name'),
        id: textIn(child, 'uniqueid'),
        established: ESTABLISHED.includes(textIn(child, 'state')),
      })),
    }));
  }

  private sasOf(peer: Peer): IkeSa[] {
    return this.sas.filter(({ name }) => name === peer.name);
  }

  private missing(peer: Peer, id: string): string[] {
    const present = this.sasOf(peer).flatMap(({ children }) => children.filter(({ established }) => established));
    return (peer.children.get(id) ?? []).filter((child) => !present.some(({ name }) => name === child));
  }
}
