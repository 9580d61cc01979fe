import { readFile } from 'node:fs/promises';
import { Daemon, run } from '../../../tools/cloud/daemon.ts';

/**
 * Holds the namespaces. Its private /run hides the machine's named namespaces from all others, and when it ends, however
 * its starter does, it takes along the daemons that an agent left in them.
 */
const HOLDER = `
  mount -t tmpfs tmpfs /run && mkdir /run/netns && ip link set lo up || exit
  trap 'for name in $(ls /run/netns); do ip netns pids "$name" | xargs -r kill -KILL; done; kill $!; exit' TERM
  sleep infinity & touch /run/ready; wait`;

/** A network namespace with no link to the host's network. */
export class Machine {
  readonly name: string;
  /** The address of its last ping, if that was lost. */
  lostPing?: string;
  readonly #folder: string;
  readonly #holder: Daemon;
  readonly #daemons: Daemon[] = [];

  constructor(folder: string, name: string) {
    this.name = name;
    this.#folder = folder;
    this.#holder = new Daemon({
      name,
      folder,
      command: ['setpriv', '--pdeathsig', 'TERM', 'unshare', '--net', '--mount', 'sh', '-c', HOLDER],
      ready: () => readFile(`/proc/${this.#holder.pid}/root/run/ready`),
    });
  }

  /** The command that runs its arguments here. */
  get within(): string[] {
    return ['nsenter', `--target=${this.#holder.pid}`, '--net', '--mount', '--'];
  }

  async start(): Promise<this> {
    await this.#holder.start();
    return this;
  }

  async stop(): Promise<void> {
    await Promise.all(this.#daemons.map((daemon) => daemon.kill()));
    await this.#holder.stop();
  }

  run(...command: string[]): Promise<string> {
    return this.pipe(undefined, ...command);
  }

  pipe(input: string | undefined, ...command: string[]): Promise<string> {
    const [program, ...args] = [...this.within, ...command];
    return run(program, args, { input });
  }

  /** Runs `ip` commands, each without its first word. */
  async ip(...lines: string[]): Promise<void> {
    await this.pipe(`${lines.join('\n')}\n`, 'ip', '-batch', '-');
  }

  /** Starts a program that lasts as long as the machine. */
  async daemon(name: string, command: string[], ready?: () => Promise<unknown>): Promise<Daemon> {
    const spec = { name: `${this.name}-${name}`, folder: this.#folder, command: [...this.within, ...command], ready };
    const daemon = new Daemon(spec);
    this.#daemons.push(daemon);
    await daemon.start();
    return daemon;
  }

  /** Lays a cable. Checksums are made in software, or else Open vSwitch's userspace datapath would pass on bad ones. */
  async wire(device: string, other: Machine, otherDevice: string): Promise<void> {
    await this.ip(`link add name ${device} up type veth peer name ${otherDevice} netns ${other.#holder.pid}`);
    await Promise.all([
      other.ip(`link set ${otherDevice} up`),
      this.run('ethtool', '--offload', device, 'tx', 'off'),
      other.run('ethtool', '--offload', otherDevice, 'tx', 'off'),
    ]);
  }

  /** The named namespaces that were made here. */
  async namespaces(): Promise<string[]> {
    return (await this.run('ls', '/run/netns')).split('\n').filter(Boolean);
  }

  /** Rejects unless it is answered within a second. The first packet on a path can be lost, so use `eventually`. */
  async ping(address: string): Promise<void> {
    this.lostPing = address;
    await this.run('busybox', 'ping', '-c1', '-W1', address);
    this.lostPing = undefined;
  }

  /** Answers each TCP connection with the client's address on a line, and then with all that it is sent. */
  async listen(port: number): Promise<void> {
    const command = ['socat', '-t10', `TCP4-LISTEN:${port},fork,reuseaddr`, 'SYSTEM:echo $SOCAT_PEERADDR; cat'];
    await this.daemon(`tcp-${port}`, command, () => this.expectListener(port));
  }

  /** Talks to another machine's `listen`. */
  async exchange(address: string, port: number, data = ''): Promise<{ seenAs: string; echo: string }> {
    const reply = await this.pipe(data, 'socat', '-t10', '-T10', '-', `TCP4:${address}:${port},connect-timeout=2`);
    const lineEnd = reply.indexOf('\n');
    if (lineEnd < 0) throw new Error(`${address}:${port} accepted the connection and said nothing`);
    return { seenAs: reply.slice(0, lineEnd), echo: reply.slice(lineEnd + 1) };
  }

  async expectListener(port: number): Promise<void> {
    const sockets = await readFile(`/proc/${this.#holder.pid}/net/tcp`, 'utf8');
    const hex = port.toString(16).toUpperCase().padStart(4, '0');
    if (!sockets.includes(`:${hex} 00000000:0000 0A`)) throw new Error(`Nothing listens on ${this.name}:${port}`);
  }
}
