import {
  ExternalId,
  idInRedirectPortName,
  openNorthbound,
  openSouthbound,
  redirectPortName,
  type Northbound,
  type NorthboundRow,
  type Southbound,
  type SouthboundRow,
} from '@deuteron/ovn-schema';
import { isUuid, type Change, type Index, type Monitor, type OvsdbClient } from '@deuteron/platform/ovsdb';
import { Config, Health } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { FlowBarrier } from './flow-barrier.js';
import type { Observation } from './derive-status.js';

// Only ports that are up or claimed are copied, so creating and binding one costs this service nothing.
const NORTHBOUND = {
  NB_Global: { columns: ['nb_cfg'] },
  Logical_Switch_Port: { columns: ['name', 'enabled', 'external_ids'], anyOf: [['up', '==', true]] },
} as const satisfies Monitor<Northbound>;

const SOUTHBOUND = {
  Chassis: { columns: ['name', 'hostname'] },
  Chassis_Private: { columns: ['name', 'nb_cfg'] },
  Port_Binding: {
    columns: ['logical_port', 'type', 'chassis', 'additional_chassis'],
    anyOf: [
      ['chassis', '!=', null],
      ['additional_chassis', '!=', []],
    ],
  },
} as const satisfies Monitor<Southbound>;

/** Time enough for ovn-northd to pass on what two chassis did to a port that they shared. */
const LATELY_SHARED = { ttl: 5000, max: 10_000 };

type SwitchPort = NorthboundRow<typeof NORTHBOUND, 'Logical_Switch_Port'>;
type Binding = SouthboundRow<typeof SOUTHBOUND, 'Port_Binding'>;

export interface Watcher {
  /** Something about the port changed, in OVN or, as its revision shows, in SQL. */
  portChanged(portId: string, wentDown: boolean): void;
  /** Any port may have changed. */
  allChanged(): void;
}

/** Reads what OVN reports of ports. */
@Injectable()
export class OvnObserver {
  readonly northbound: OvsdbClient<Northbound, typeof NORTHBOUND>;
  private readonly southbound: OvsdbClient<Southbound, typeof SOUTHBOUND>;
  private readonly switchPorts: Index<SwitchPort>;
  private readonly bindings: Index<Binding>;
  private readonly barrier: FlowBarrier;
  private readonly latelyShared = new LRUCache<string, true>(LATELY_SHARED);
  private watcher?: Watcher;

  constructor(config: Config, health: Health) {
    const northbound = (this.northbound = openNorthbound(config, NORTHBOUND));
    const southbound = (this.southbound = openSouthbound(config, SOUTHBOUND));
    health.watch('ovn-northbound', () => northbound.ready);
    health.watch('ovn-southbound', () => southbound.ready);
    this.switchPorts = northbound.table('Logical_Switch_Port').index((port) => port.name);
    this.bindings = southbound.table('Port_Binding').index((binding) => binding.logical_port);
    this.barrier = new FlowBarrier(northbound, southbound.table('Chassis_Private'), (id) => this.report(id));

    northbound.table('Logical_Switch_Port').onChange((change) => this.switchPortChanged(change));
    southbound.table('Port_Binding').onChange((change) => this.bindingChanged(change));
    southbound.table('Chassis').onChange(({ old, row }) => {
      if (old && row) this.watcher?.allChanged();
    });
    southbound.onReadyChange((ready) => {
      if (ready) this.watcher?.allChanged();
    });
  }

  start(): void {
    this.northbound.start();
    this.southbound.start();
  }

  async whenReady(timeoutMs: number): Promise<void> {
    await Promise.all([this.northbound.whenReady(timeoutMs), this.southbound.whenReady(timeoutMs)]);
  }

  async stop(): Promise<void> {
    await Promise.all([this.northbound.stop(), this.southbound.stop()]);
  }

  watch(watcher: Watcher | undefined): void {
    this.watcher = watcher;
  }

  get ready(): boolean {
    return this.northbound.ready && this.southbound.ready;
  }

  /** Throws `Unavailable` rather than answer from a replica that may be behind. */
  observe(portId: string): Omit<Observation, 'wasDown'> {
    this.northbound.assertReady();
    this.southbound.assertReady();
    const binding = this.bindings.first(portId);
    const additional = this.southbound.table('Chassis').getAll(binding?.additional_chassis ?? []);
    const redirect = this.bindings.first(redirectPortName(portId));
    return {
      up: isUp(this.switchPorts.first(portId)),
      shared: additional.length > 0 || this.latelyShared.has(portId),
      virtual: binding?.type === 'virtual',
      chassis: this.chassisOf(binding),
      additional: additional.map((chassis) => ({
        ...chassis,
        flowsInstalled: this.barrier.passed(portId, chassis.name),
      })),
      // A router that is pinned to one chassis has no redirect port.
      gateway: this.chassisOf(binding?.type === 'l3gateway' ? binding : redirect),
    };
  }

  private chassisOf(binding: Binding | undefined) {
    return binding?.chassis ? this.southbound.table('Chassis').get(binding.chassis) : undefined;
  }

  private switchPortChanged({ old, row }: Change<SwitchPort>): void {
    const revision = (port?: SwitchPort) => port?.external_ids[ExternalId.revisionNumber];
    if (isUp(old) === isUp(row) && revision(old) === revision(row)) return;
    this.report((row ?? old)?.name ?? '', isUp(old) && !isUp(row));
  }

  private bindingChanged(change: Change<Binding>): void {
    const name = (change.row ?? change.old)?.logical_port ?? '';
    if (change.members('additional_chassis').removed.length > 0) {
      this.barrier.forget(name);
      this.latelyShared.set(name, true);
    }
    this.report(idInRedirectPortName(name) ?? name);
  }

  private report(name: string, wentDown = false): void {
    if (isUuid(name)) this.watcher?.portChanged(name, wentDown);
  }
}

function isUp(port: SwitchPort | undefined): boolean {
  return port !== undefined && port.enabled !== false;
}
