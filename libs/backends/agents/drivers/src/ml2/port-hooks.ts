import { isDeepStrictEqual } from 'node:util';
import { readPortStates, turned, writeStatuses, type PortState } from '@deuteron/core/port-status';
import { PortStorageHooks, type Decision, type Port, type PortPatch } from '@deuteron/core/ports';
import { DeviceOwner, isBound, OVS_DRIVER, selectFrom } from '@deuteron/model';
import { precompiled, type SqlList, type Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { OVS_VIFS } from '../ovs-driver.js';
import { recordFdbChange, usesL2Population, type FdbEntry } from './events.js';

/** The ports that a VRRP router has on each of its hosts, although they are bound only to the active one. */
export const REPLICATED_OWNERS: readonly string[] = [DeviceOwner.replicatedInterface, DeviceOwner.snat];

const placesQuery = precompiled((ids: SqlList<string>) =>
  selectFrom('ml2_port_binding_levels as level')
    .innerJoin('ports', 'ports.id', 'level.port_id')
    .leftJoin('ipallocations as address', 'address.port_id', 'ports.id')
    .leftJoin('ha_router_agent_port_bindings as vrrp', (join) =>
      join.onRef('vrrp.router_id', '=', 'ports.device_id').on('ports.device_owner', 'in', REPLICATED_OWNERS),
    )
    .leftJoin('agents', 'agents.id', 'vrrp.l3_agent_id')
    .select(['level.port_id', 'level.host', 'agents.host as vrrp_host'])
    .select(['ports.network_id', 'ports.mac_address', 'address.ip_address'])
    .where('level.port_id', 'in', ids)
    .where('level.driver', '=', OVS_DRIVER),
);

/** Whether an ACTIVE port is bound to a host that has reported it, as far as the last event for Nova shows. */
function isReportedByItsHost({ vif_type, host, lastEvent }: PortState): boolean {
  return isBound(vif_type) && (!lastEvent || [lastEvent.host, lastEvent.destination].includes(host));
}

/** Follows what the API does to the ports of Open vSwitch: their status after a switch of bindings, and l2population. */
@Injectable()
export class OvsPortHooks extends PortStorageHooks {
  readonly #populates: boolean;

  constructor(config: Config) {
    super();
    this.#populates = usesL2Population(config);
  }

  override afterUpdate(tx: Transaction, _: Viewer, port: Port, patch: PortPatch, decision?: Decision): Promise<void> {
    const host = port['binding:host_id'];
    const left = decision !== undefined && (decision.host !== host || !decision.bound);
    const readdressed = patch.fixed_ips !== undefined && !isDeepStrictEqual(patch.fixed_ips, port.fixed_ips);
    if (this.#populates && OVS_VIFS.includes(port['binding:vif_type']) && (left || readdressed)) {
      const entries = port.fixed_ips.map(({ ip_address }): FdbEntry => [port.mac_address, ip_address]);
      recordFdbChange(tx, port.network_id, { port_id: port.id, host, entries });
    }
    return Promise.resolve();
  }

  override async afterRebind(tx: Transaction, ids: readonly string[], host: string): Promise<void> {
    const { ports } = await readPortStates(tx, ids);
    if (this.#populates) for (const port of ports) recordFdbChange(tx, port.network_id, { port_id: port.id, host });
    const stranded = ports.filter(
      (port) => port.device_owner !== DeviceOwner.distributedInterface && !isReportedByItsHost(port),
    );
    await writeStatuses(
      tx,
      stranded.map((port) => ({ port, next: turned(port, false), takesTrunkDown: true })),
    );
  }

  override async beforeRemove(tx: Transaction, ids: readonly string[]): Promise<void> {
    if (!this.#populates) return;
    for (const [port_id, rows] of Map.groupBy(await tx.rows(placesQuery(ids)), (row) => row.port_id)) {
      const [{ network_id, mac_address }] = rows as [(typeof rows)[number]];
      const entries = [...new Set(rows.flatMap((row) => row.ip_address ?? []))].map((ip): FdbEntry => [
        mac_address,
        ip,
      ]);
      for (const host of new Set(rows.flatMap((row) => [row.host, row.vrrp_host ?? row.host])))
        recordFdbChange(tx, network_id, { port_id, host, entries });
    }
  }
}
