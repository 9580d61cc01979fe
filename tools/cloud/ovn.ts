import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Daemon, run, startAll } from './daemon.ts';
import { accepts, freePort, LOOPBACK } from './wait.ts';

const SCHEMAS = {
  OVN_Northbound: '/usr/share/ovn/ovn-nb.ovsschema',
  OVN_Southbound: '/usr/share/ovn/ovn-sb.ovsschema',
  Open_vSwitch: '/usr/share/openvswitch/vswitch.ovsschema',
};

export type SchemaName = keyof typeof SCHEMAS;

/** Keeps the sockets of Open vSwitch's and OVN's programs out of the system's folders. */
export function runDirectories(folder: string): Record<string, string> {
  return { OVS_RUNDIR: folder, OVN_RUNDIR: folder, OVS_SYSCONFDIR: folder, OVN_SYSCONFDIR: folder };
}

/** One ovsdb-server, on a loopback port and on a Unix socket, which other network namespaces can reach too. */
export class OvsdbServer extends Daemon {
  readonly port: number;
  readonly file: string;
  readonly socket: string;
  readonly #control: string;

  constructor(folder: string, name: string, port: number) {
    const path = join(folder, name);
    super({
      name,
      folder,
      command: [
        'ovsdb-server',
        `${path}.db`,
        `--unixctl=${path}.ctl`,
        `--remote=punix:${path}.sock`,
        `--remote=ptcp:${port}:${LOOPBACK}`,
      ],
      env: runDirectories(folder),
      ready: () => accepts(port),
    });
    this.port = port;
    this.file = `${path}.db`;
    this.socket = `${path}.sock`;
    this.#control = `${path}.ctl`;
  }

  get remote(): string {
    return `tcp:${LOOPBACK}:${this.port}`;
  }

  appctl(...args: string[]): Promise<string> {
    return run('ovs-appctl', ['--timeout=10', '-t', this.#control, ...args]);
  }
}

/** An OVSDB database: one server, or the members of a RAFT cluster. */
export class Ovsdb {
  readonly schema: SchemaName;
  readonly members: [OvsdbServer, ...OvsdbServer[]];

  private constructor(schema: SchemaName, members: Ovsdb['members']) {
    this.schema = schema;
    this.members = members;
  }

  static async standalone(folder: string, name: string, schema: SchemaName): Promise<Ovsdb> {
    const server = new OvsdbServer(folder, name, await freePort());
    await mkdir(folder, { recursive: true });
    if (!existsSync(server.file)) await run('ovsdb-tool', ['create', server.file, SCHEMAS[schema]]);
    return new Ovsdb(schema, [server]);
  }

  /** A new cluster of three. */
  static async cluster(folder: string, name: string, schema: SchemaName): Promise<Ovsdb> {
    const member = async (number: number) => new OvsdbServer(folder, `${name}-${number}`, await freePort());
    const raftAddress = async () => `tcp:${LOOPBACK}:${await freePort()}`;
    const [founder, ...joiners] = [await member(1), await member(2), await member(3)];
    const founderAddress = await raftAddress();
    await mkdir(folder, { recursive: true });
    await run('ovsdb-tool', ['create-cluster', founder.file, SCHEMAS[schema], founderAddress]);
    for (const { file } of joiners) {
      await run('ovsdb-tool', ['join-cluster', file, schema, await raftAddress(), founderAddress]);
    }
    return new Ovsdb(schema, [founder, ...joiners]);
  }

  /** As `[ovn] ovn_nb_connection` spells it. */
  get remote(): string {
    return this.members.map((member) => member.remote).join(',');
  }

  async start(): Promise<void> {
    await startAll(this.members);
    for (const { remote } of this.members) {
      await run('ovsdb-client', ['--timeout=60', 'wait', remote, this.schema, 'connected']);
    }
  }

  /** The running member that leads the cluster. Rejects during an election. */
  async leader(): Promise<OvsdbServer> {
    for (const member of this.members.filter(({ state }) => state === 'running')) {
      if ((await member.appctl('cluster/status', this.schema)).includes('Role: leader')) return member;
    }
    throw new Error(`${this.schema} has no leader`);
  }
}

/** OVN's central part: Northbound, Southbound and northd. */
export class OvnCentral {
  readonly northbound: Ovsdb;
  readonly southbound: Ovsdb;
  readonly northd: Daemon;

  private constructor(folder: string, northbound: Ovsdb, southbound: Ovsdb) {
    this.northbound = northbound;
    this.southbound = southbound;
    this.northd = new Daemon({
      name: 'northd',
      folder,
      command: ['ovn-northd', `--ovnnb-db=${northbound.remote}`, `--ovnsb-db=${southbound.remote}`],
      env: runDirectories(folder),
      ready: () => this.nbctl('wait-until', 'NB_Global', '.'),
    });
  }

  static async in(folder: string, { clustered = false } = {}): Promise<OvnCentral> {
    const kind = clustered ? 'cluster' : 'standalone';
    const northbound = await Ovsdb[kind](folder, 'northbound', 'OVN_Northbound');
    return new OvnCentral(folder, northbound, await Ovsdb[kind](folder, 'southbound', 'OVN_Southbound'));
  }

  get daemons(): Daemon[] {
    return [...this.northbound.members, ...this.southbound.members, this.northd];
  }

  async start(): Promise<void> {
    await startAll([this.northbound, this.southbound]);
    await this.northd.start();
  }

  nbctl(...args: string[]): Promise<string> {
    return run('ovn-nbctl', ['--timeout=30', `--db=${this.northbound.remote}`, ...args]);
  }

  sbctl(...args: string[]): Promise<string> {
    return run('ovn-sbctl', ['--timeout=30', `--db=${this.southbound.remote}`, ...args]);
  }
}
