import { LocalSwitch } from '@deuteron/node/host';
import { ExternalId, openSouthbound, sb, switchName, type Southbound } from '@deuteron/ovn-schema';
import type { Condition, Index, Monitor, OvsdbClient } from '@deuteron/platform/ovsdb';
import { Config, createLogger, Health, Task, Unavailable } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import {
  instanceOf,
  METADATA_OWNER,
  metadataPortOf,
  networkOfInstancePort,
  networkOfMetadataPort,
  sourceKey,
  sourceKeysOf,
  type Binding,
  type Instance,
  type MetadataPort,
} from './bindings.js';

const log = createLogger('metadata');

/** Both tables start empty, and are widened once the chassis is known. */
const MONITOR = {
  Chassis: { columns: ['name'], anyOf: [['name', '==', '']] },
  Port_Binding: { columns: ['logical_port', 'type', 'mac', 'external_ids'], anyOf: [['logical_port', '==', '']] },
} as const satisfies Monitor<Southbound>;

/** This chassis's part of Southbound: the ports that are here or on their way, and their networks' metadata ports. */
@Injectable()
export class LocalPorts {
  /** The metadata port of each network to serve, by the network's id. The last known are used during an outage. */
  networks?: ReadonlyMap<string, MetadataPort>;

  private readonly southbound: OvsdbClient<Southbound, typeof MONITOR>;
  private readonly bySource: Index<Binding>;
  private readonly instancePorts: Index<Binding>;
  private readonly metadataPorts: Index<Binding>;
  private readonly task = new Task('follow-ports', () => this.follow());
  private readonly listeners: (() => void)[] = [];

  constructor(
    private readonly localSwitch: LocalSwitch,
    config: Config,
    health: Health,
  ) {
    this.southbound = openSouthbound(config, MONITOR);
    const bindings = this.southbound.table('Port_Binding');
    this.bySource = bindings.index(sourceKeysOf);
    this.instancePorts = bindings.index(networkOfInstancePort);
    this.metadataPorts = bindings.index(networkOfMetadataPort);

    const wake = () => this.task.wake();
    bindings.onChange(wake);
    this.southbound.table('Chassis').onChange(wake);
    this.southbound.onReadyChange(wake);
    localSwitch.onChange(wake);
    health.watch('ovn-southbound', () => this.southbound.ready && this.networks !== undefined);
  }

  start(): void {
    this.southbound.start();
    this.task.start();
  }

  async stop(): Promise<void> {
    await Promise.all([this.task.stop(), this.southbound.stop()]);
  }

  /** Calls back when `networks` may have changed. */
  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  instanceAt(networkId: string, address: string): Instance | undefined {
    if (!this.networks) throw new Unavailable('OVN_Southbound', "this chassis's ports have not been read yet");
    const [port, ...others] = this.bySource.get(sourceKey(networkId, address));
    if (others.length === 0) return port && instanceOf(port);
    log.error({ network: networkId, address }, 'Several ports have one address, so none of them gets metadata');
    return undefined;
  }

  async removeChassisKeys(keys: readonly string[]): Promise<void> {
    const removals = Object.fromEntries(keys.map((key) => [key, null]));
    await this.southbound.transact([
      sb.setKeys('Chassis_Private', [['name', '==', this.localSwitch.chassisName]], 'external_ids', removals),
    ]);
  }

  private async follow(): Promise<void> {
    const chassis = await this.findChassis();
    let watched: string[];
    // The ports that one set of conditions brings can name networks that it does not cover.
    do {
      watched = [...this.instancePorts.keys()].sort();
      await this.southbound.setConditions('Port_Binding', [
        ['chassis', '==', chassis],
        ['additional_chassis', 'includes', [chassis]],
        ...watched.map(isMetadataPortOf),
      ]);
      this.southbound.assertReady();
    } while (!new Set(this.instancePorts.keys()).isSubsetOf(new Set(watched)));
    // A chassis that leaves Southbound loses its ports there, although its instances keep running.
    if (!this.southbound.table('Chassis').get(chassis)) return;

    this.networks = new Map(this.servable());
    for (const listener of this.listeners) listener();
  }

  private async findChassis(): Promise<string> {
    const { chassisName } = this.localSwitch;
    this.southbound.assertReady();
    await this.southbound.setConditions('Chassis', [['name', '==', chassisName]]);
    const chassis = this.southbound.table('Chassis').first();
    if (!chassis) throw new Unavailable('ovn-controller', `it has not registered the chassis ${chassisName}`);
    return chassis._uuid;
  }

  private *servable(): Generator<[string, MetadataPort]> {
    for (const networkId of this.instancePorts.keys()) {
      const binding = this.metadataPorts.first(networkId);
      const port = binding && metadataPortOf(binding);
      if (port) yield [networkId, port];
    }
  }
}

function isMetadataPortOf(networkId: string): Condition<Southbound['Port_Binding']> {
  const externalIds = { [ExternalId.networkName]: switchName(networkId), [ExternalId.deviceOwner]: METADATA_OWNER };
  return ['external_ids', 'includes', externalIds];
}
