import { PortHooks, PortStorageHooks, type Port, type PortPatch, type StoredPort } from '@deuteron/core/ports';
import { followParents, selectFrom } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { wants, type Caller, type Query } from '@deuteron/platform/rest';
import { checkNotInTrunk } from './members.js';

export class TrunkPortHooks extends PortHooks {
  /** A trunk goes down with its subports when its parent is unbound. */
  override async afterUpdate(tx: Transaction, _caller: Caller, port: Port, patch: PortPatch): Promise<void> {
    if (port.trunk_details && port['binding:host_id'] && patch['binding:host_id'] === '')
      await followParents(tx, [port.id], 'DOWN');
  }

  override beforeDelete(tx: Transaction, _caller: Caller, ports: readonly Port[]): Promise<void> {
    return checkNotInTrunk(tx, ports);
  }
}

export class TrunkDetails extends PortStorageHooks {
  override async readAttributes(
    session: Session,
    query: Query,
    ports: readonly StoredPort[],
  ): Promise<Map<string, Partial<Port>>> {
    const parents = ports.flatMap(({ id, trunk_id }) => (trunk_id === null ? [] : { id, trunk_id }));
    if (parents.length === 0 || !wants(query, 'trunk_details')) return new Map();
    const trunkIds = parents.map(({ trunk_id }) => trunk_id);
    const subports = await session.rows(
      selectFrom('subports')
        .innerJoin('ports', 'ports.id', 'subports.port_id')
        .selectAll('subports')
        .select('ports.mac_address')
        .where('trunk_id', 'in', trunkIds),
    );
    const subportsOf = Map.groupBy(subports, ({ trunk_id }) => trunk_id);
    return new Map(
      parents.map(({ id, trunk_id }) => {
        const sub_ports = (subportsOf.get(trunk_id) ?? []).map(({ trunk_id: _, ...subport }) => subport);
        return [id, { trunk_details: { trunk_id, sub_ports } }];
      }),
    );
  }
}
