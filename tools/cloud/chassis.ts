import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Daemon, run, startAll } from './daemon.ts';
import { type OvnCentral, runDirectories } from './ovn.ts';

export interface ChassisSpec {
  host: string;
  /** Whether routers' gateways may be scheduled on it. They may by default. */
  gateway?: boolean;
  zones?: string[];
  physnets?: string[];
  /** Overrides for Open_vSwitch's `external_ids`. */
  externalIds?: Record<string, string>;
  /** A command that runs its arguments in a network namespace. The chassis then forwards real packets there. */
  within?: string[];
}

/** A compute host: a real ovn-controller on a dummy datapath. It claims ports and answers pings, and sends no packet. */
export class Chassis {
  readonly host: string;
  /** Its name in Southbound, which differs from the host's as it does in a real deployment. */
  readonly systemId: string;
  /** Its Open vSwitch database, as `--db` spells it. */
  readonly remote: string;
  readonly ovsdb: Daemon;
  readonly vswitchd: Daemon;
  readonly controller: Daemon;
  readonly #folder: string;
  readonly #externalIds: Record<string, string>;
  readonly #bridges: string[];
  readonly #datapath: string;

  constructor(folder: string, central: OvnCentral, spec: ChassisSpec) {
    const { host, gateway = true, zones = ['nova'], physnets = ['public'], within } = spec;
    const digest = createHash('sha256').update(host).digest();
    this.host = host;
    this.systemId = `00000000-0000-4000-8000-${digest.toString('hex', 0, 6)}`;
    this.remote = `unix:${folder}/db.sock`;
    this.#folder = folder;
    this.#bridges = physnets.map(bridgeOf);
    this.#datapath = within ? 'netdev' : 'system';
    this.#externalIds = {
      'system-id': this.systemId,
      hostname: host,
      'ovn-remote': central.southbound.remote,
      'ovn-encap-type': 'geneve',
      'ovn-encap-ip': `127.${digest.subarray(0, 3).join('.')}`,
      'ovn-bridge-mappings': physnets.map((physnet) => `${physnet}:${bridgeOf(physnet)}`).join(','),
      'ovn-cms-options': cmsOptions(gateway, zones),
      ...(within && { 'ovn-bridge-datapath-type': this.#datapath }),
      ...spec.externalIds,
    };

    const daemon = (name: string, command: string[], ready?: () => Promise<unknown>) =>
      new Daemon({ name: `${host}-${name}`, folder, command, env: runDirectories(folder), ready });
    this.ovsdb = daemon('ovsdb', ['ovsdb-server', join(folder, 'conf.db'), '--remote=punix:db.sock'], () =>
      this.vsctl('--no-wait', 'init'),
    );
    const dummy = ['--enable-dummy=override', '--disable-system-route'];
    this.vswitchd = daemon('vswitchd', [
      ...(within ?? []),
      'ovs-vswitchd',
      ...(within ? [] : dummy),
      // Any earlier, it would also forbid the dummy that takes the system datapath's name.
      '--disable-system',
    ]);
    this.controller = daemon('controller', ['ovn-controller', this.remote], () =>
      central.sbctl('wait-until', 'Chassis_Private', this.systemId),
    );
  }

  get daemons(): Daemon[] {
    return [this.ovsdb, this.vswitchd, this.controller];
  }

  async start(): Promise<void> {
    const database = join(this.#folder, 'conf.db');
    await mkdir(this.#folder, { recursive: true });
    if (!existsSync(database)) await run('ovsdb-tool', ['create', database]);
    await this.ovsdb.start();
    await this.configure(this.#externalIds);
    await this.vsctl(
      '--no-wait',
      ...['br-int', ...this.#bridges].flatMap((name) => [
        ...['--', '--may-exist', 'add-br', name],
        ...['--', 'set', 'Bridge', name, `datapath_type=${this.#datapath}`],
      ]),
    );
    await startAll([this.vswitchd, this.controller]);
  }

  /** Sets keys of Open_vSwitch's `external_ids`, where ovn-controller reads its settings. */
  async configure(externalIds: Record<string, string>): Promise<void> {
    const pairs = Object.entries(externalIds).map(([key, value]) => `external_ids:${key}=${JSON.stringify(value)}`);
    await this.vsctl('--no-wait', 'set', 'Open_vSwitch', '.', ...pairs);
  }

  /** Attaches a port's interface, as nova-compute does. */
  async plug(port: { id: string }): Promise<void> {
    const tap = tapOf(port);
    await this.vsctl(
      '--may-exist',
      'add-port',
      'br-int',
      tap,
      '--',
      'set',
      'Interface',
      tap,
      `external_ids:iface-id=${port.id}`,
    );
  }

  async unplug(port: { id: string }): Promise<void> {
    await this.vsctl('--if-exists', 'del-port', tapOf(port));
  }

  vsctl(...args: string[]): Promise<string> {
    return run('ovs-vsctl', ['--timeout=30', `--db=${this.remote}`, ...args]);
  }
}

const bridgeOf = (physnet: string) => `br-${physnet}`;
const tapOf = (port: { id: string }) => `tap${port.id.slice(0, 11)}`;

function cmsOptions(gateway: boolean, zones: string[]): string {
  const options = [gateway && 'enable-chassis-as-gw', zones.length > 0 && `availability-zones=${zones.join(':')}`];
  return options.filter(Boolean).join(',');
}
