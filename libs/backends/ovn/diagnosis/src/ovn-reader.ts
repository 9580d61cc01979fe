import { openNorthbound, openSouthbound, type Northbound, type Southbound } from '@deuteron/ovn-schema';
import type { Condition, Monitor, MonitoredRow, OvsdbClient, Tables } from '@deuteron/platform/ovsdb';
import type { Config } from '@deuteron/platform/runtime';

// No row is copied until it is asked for, so a question costs the same in a cloud of any size.
const NORTHBOUND = {
  NB_Global: { columns: ['nb_cfg', 'sb_cfg', 'sb_cfg_timestamp'] },
  Logical_Switch_Port: { columns: ['name', 'type', 'up', 'external_ids'], anyOf: [] },
  Logical_Router: { columns: ['name', 'nat', 'external_ids'], anyOf: [] },
  NAT: { columns: ['type', 'logical_ip', 'external_ip', 'external_mac', 'external_ids'], anyOf: [] },
  Load_Balancer: { columns: ['external_ids'], anyOf: [] },
  Logical_Router_Port: { columns: ['ha_chassis_group', 'gateway_chassis'], anyOf: [] },
  Gateway_Chassis: { columns: ['chassis_name', 'priority'], anyOf: [] },
  HA_Chassis_Group: { columns: ['ha_chassis'], anyOf: [] },
  HA_Chassis: { columns: ['chassis_name', 'priority'], anyOf: [] },
} as const satisfies Monitor<Northbound>;

const SOUTHBOUND = {
  Chassis: { columns: ['name', 'hostname'], anyOf: [] },
  Port_Binding: { columns: ['logical_port', 'type', 'chassis', 'up', 'virtual_parent', 'external_ids'], anyOf: [] },
} as const satisfies Monitor<Southbound>;

/** Fetches single rows of one database. Calls must not overlap. */
class Rows<D extends Tables, M extends Monitor<D>> {
  #ready?: Promise<void>;

  constructor(
    readonly client: OvsdbClient<D, M>,
    private readonly timeoutMs: number,
  ) {}

  whenReady(): Promise<void> {
    return (this.#ready ??= this.client.start().whenReady(this.timeoutMs));
  }

  /** The rows that meet any of the conditions. */
  async where<N extends keyof D & keyof M & string>(
    table: N,
    anyOf?: readonly Condition<D[N]>[],
  ): Promise<MonitoredRow<D, M, N>[]> {
    await this.whenReady();
    await this.client.setConditions(table, anyOf);
    this.client.assertReady();
    return [...this.client.table(table)];
  }

  follow<N extends keyof D & keyof M & string>(table: N, uuids: Iterable<string>): Promise<MonitoredRow<D, M, N>[]> {
    return this.where(
      table,
      Array.from(uuids, (uuid) => ['_uuid', '==', uuid] as const),
    );
  }
}

export class OvnReader {
  readonly northbound: Rows<Northbound, typeof NORTHBOUND>;
  readonly southbound: Rows<Southbound, typeof SOUTHBOUND>;

  constructor(config: Config, timeoutMs: number) {
    this.northbound = new Rows(openNorthbound(config, NORTHBOUND, { leaderOnly: false }), timeoutMs);
    this.southbound = new Rows(openSouthbound(config, SOUTHBOUND), timeoutMs);
  }

  async whenReady(): Promise<void> {
    await Promise.all([this.northbound.whenReady(), this.southbound.whenReady()]);
  }

  /** A logical port in Southbound, with the chassis that has claimed it. */
  async binding(logicalPort: string) {
    const [row] = await this.southbound.where('Port_Binding', [['logical_port', '==', logicalPort]]);
    const [holder] = await this.southbound.follow('Chassis', row?.chassis ? [row.chassis] : []);
    return row && { ...row, holder };
  }
}
