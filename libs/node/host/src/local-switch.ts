import { openVswitch, vswitch, type Vswitch } from '@deuteron/ovn-schema';
import type { Index, Monitor, MonitoredRow, Operation, OvsdbClient } from '@deuteron/platform/ovsdb';
import { Config, Health, Unavailable } from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import type { Namespace } from './namespace.js';
import { OvsOptions } from './options.js';
import { run } from './programs.js';

const MONITOR = {
  Open_vSwitch: { columns: ['external_ids'] },
  Bridge: { columns: ['name', 'datapath_type'] },
  Port: { columns: ['interfaces'] },
  Interface: { columns: ['name', 'external_ids'] },
} as const satisfies Monitor<Vswitch>;

type Row<N extends keyof typeof MONITOR> = MonitoredRow<Vswitch, typeof MONITOR, N>;

/** Marks our interfaces, so that they are found even after a reboot has taken their namespace away. */
const NAMESPACE_KEY = 'deuteron:namespace';
/** `ip` exits with this when there is no such device. */
const NO_DEVICE = 1;

/** A Neutron port as a veth pair from a namespace to the integration bridge. */
export interface Plug {
  readonly portId: string;
  readonly mac: string;
  readonly mtu?: number;
  /** The name of the end in the namespace. */
  readonly device: string;
  /** The name of the end on the bridge. */
  readonly tap: string;
}

/** This node's Open vSwitch. */
@Injectable()
export class LocalSwitch implements OnModuleInit, OnApplicationShutdown {
  private readonly client: OvsdbClient<Vswitch, typeof MONITOR>;
  private readonly byPortId: Index<Row<'Interface'>>;
  private readonly byNamespace: Index<Row<'Interface'>>;
  private readonly portOfInterface: Index<Row<'Port'>>;

  constructor(config: Config, health: Health) {
    this.client = openVswitch(config, MONITOR, config.get(OvsOptions).ovsdb_connection);
    this.byPortId = this.client.table('Interface').index(({ external_ids }) => external_ids['iface-id']);
    this.byNamespace = this.client.table('Interface').index(({ external_ids }) => external_ids[NAMESPACE_KEY]);
    this.portOfInterface = this.client.table('Port').indexMembers('interfaces');
    health.watch('openvswitch', () => this.client.ready);
  }

  onModuleInit(): void {
    this.client.start();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.client.stop();
  }

  /** This node's name in Southbound. */
  get chassisName(): string {
    const name = this.setting('system-id');
    if (!name) throw new Unavailable('Open_vSwitch', 'external_ids:system-id is not set');
    return name;
  }

  get bridgeName(): string {
    return this.setting('ovn-bridge') ?? 'br-int';
  }

  /** Calls back when the database becomes reachable, and when `chassisName` or `bridgeName` may have changed. */
  onChange(listener: () => void): void {
    this.client.onReadyChange(listener);
    this.client.table('Open_vSwitch').onChange(listener);
  }

  /** The namespaces that have a port on the bridge, whether or not they still exist. */
  pluggedNamespaces(): string[] {
    this.client.assertReady();
    return [...this.byNamespace.keys()];
  }

  /** Makes these, and no others, the ports of a namespace. */
  async setPlugs(namespace: Namespace, plugs: readonly Plug[]): Promise<void> {
    this.client.assertReady();
    const devices = plugs.length > 0 ? await namespace.devices() : [];
    const present = this.byNamespace.get(namespace.name);
    const serves = (row: Row<'Interface'>, { tap, portId, device }: Plug) =>
      row.name === tap && row.external_ids['iface-id'] === portId && devices.includes(device);

    for (const row of present) if (!plugs.some((plug) => serves(row, plug))) await this.unplug(row);
    for (const plug of plugs) {
      if (!present.some((row) => serves(row, plug))) await this.plug(namespace, plug);
      const mtu = plug.mtu ? ['mtu', String(plug.mtu)] : [];
      await run('ip', ['link', 'set', plug.tap, ...mtu, 'up']);
      await namespace.ip('link', 'set', plug.device, 'address', plug.mac, ...mtu, 'up');
    }
  }

  /** Also finds a port that Neutron's own agent made, which lacks our mark. */
  async unplugTap(tap: string): Promise<void> {
    this.client.assertReady();
    for (const row of [...this.client.table('Interface')].filter(({ name }) => name === tap)) await this.unplug(row);
  }

  private async plug(namespace: Namespace, { portId, mac, device, tap }: Plug): Promise<void> {
    const bridge = this.bridge();
    // Neutron's own agent, or a run of ours that was cut short, may have left any part of this behind.
    for (const row of this.byPortId.get(portId)) await this.unplug(row);
    await run('ip', ['link', 'delete', tap], { allow: [NO_DEVICE] });
    await namespace.run(['ip', 'link', 'delete', device], { allow: [NO_DEVICE] });

    await run('ip', [
      'link',
      'add',
      tap,
      'type',
      'veth',
      'peer',
      'name',
      device,
      'address',
      mac,
      'netns',
      namespace.name,
    ]);
    // A userspace datapath passes packets on without the checksums that the kernel left for a device to fill in.
    if (bridge.datapath_type === 'netdev') await namespace.run(['ethtool', '--offload', device, 'tx', 'off']);

    const external_ids = { 'iface-id': portId, 'attached-mac': mac, [NAMESPACE_KEY]: namespace.name };
    const row = vswitch.insert('Interface', { name: tap, external_ids });
    const port = vswitch.insert('Port', { name: tap, interfaces: [row.uuid] });
    await this.client.transact([
      vswitch.exists('Bridge', bridge._uuid),
      row,
      port,
      vswitch.mutate('Bridge', bridge._uuid, [['ports', 'insert', [port.uuid]]]),
    ]);
  }

  /** The row is deleted last, since a later run needs it to find the device. */
  private async unplug({ _uuid, name }: Row<'Interface'>): Promise<void> {
    await run('ip', ['link', 'delete', name], { allow: [NO_DEVICE, 2] });
    const removals = this.portOfInterface
      .get(_uuid)
      .map((port): Operation => vswitch.mutate('Bridge', [], [['ports', 'delete', [port._uuid]]]));
    await this.client.transact(removals);
  }

  private bridge(): Row<'Bridge'> {
    const bridge = [...this.client.table('Bridge')].find(({ name }) => name === this.bridgeName);
    if (!bridge) throw new Unavailable('Open_vSwitch', `ovn-controller has not made the bridge ${this.bridgeName}`);
    return bridge;
  }

  private setting(key: string): string | undefined {
    this.client.assertReady();
    return this.client.table('Open_vSwitch').first()?.external_ids[key];
  }
}
