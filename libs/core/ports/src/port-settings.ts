/** The attributes that each have a table of their own and no rules. */
import { randomUUID } from 'node:crypto';
import {
  deleteFrom,
  ExtraDhcpOptionRow,
  PortDataPlaneStatusRow,
  PortDeviceProfileRow,
  PortHintsRow,
  PortNumaPolicyRow,
  PortOffloadTypeRow,
  PortSecurityRow,
  PortTrustedRow,
  PortUplinkPropagationRow,
} from '@deuteron/model';
import { sql, type Entity, type NewRow, type Transaction } from '@deuteron/platform/database';
import type { NewPort, PortPatch } from './port.resource.js';

export type Settings = Omit<NewPort, 'network_id' | 'project_id'> &
  Pick<PortPatch, 'data_plane_status'> & { id: string };

function store<Row extends { port_id: string }>(
  tx: Transaction,
  entity: Entity<Row>,
  name: keyof Row & keyof Settings,
  ports: readonly Settings[],
): Promise<void> {
  const rows = ports
    .filter((port) => port[name] !== undefined)
    .map((port) => ({ port_id: port.id, [name]: port[name] }));
  return tx.upsert(entity, rows as unknown as NewRow<Row>[]);
}

/** Stores those that are given, in one statement per table. */
export async function storeSettings(tx: Transaction, ports: readonly Settings[]): Promise<void> {
  await Promise.all([
    store(tx, PortSecurityRow, 'port_security_enabled', ports),
    store(tx, PortNumaPolicyRow, 'numa_affinity_policy', ports),
    store(tx, PortDeviceProfileRow, 'device_profile', ports),
    store(tx, PortOffloadTypeRow, 'hardware_offload_type', ports),
    store(tx, PortTrustedRow, 'trusted', ports),
    store(tx, PortUplinkPropagationRow, 'propagate_uplink_status', ports),
    store(tx, PortDataPlaneStatusRow, 'data_plane_status', ports),
    storeHints(tx, ports),
    storeDhcpOptions(tx, ports),
  ]);
}

/** No row stands for no hints. */
function storeHints(tx: Transaction, ports: readonly Settings[]): Promise<void> {
  const given = ports.filter(({ hints }) => hints !== undefined);
  return tx.replace(
    PortHintsRow,
    { port_id: given.map(({ id }) => id) },
    given.flatMap(({ id, hints }) =>
      hints && Object.keys(hints).length > 0 ? { port_id: id, hints: JSON.stringify(hints) } : [],
    ),
  );
}

/** Options are merged into those that the port has, and a null value removes one. */
async function storeDhcpOptions(tx: Transaction, ports: readonly Settings[]): Promise<void> {
  const options = ports.flatMap(({ id, extra_dhcp_opts = [] }) =>
    extra_dhcp_opts.map((option) => ({ ...option, port_id: id })),
  );
  const removed = options.flatMap(({ port_id, opt_name, opt_value, ip_version }) =>
    opt_value === null ? sql`(${port_id}, ${opt_name}, ${ip_version})` : [],
  );
  await Promise.all([
    tx.upsert(
      ExtraDhcpOptionRow,
      options.flatMap(({ opt_value, ...option }) =>
        opt_value === null ? [] : { ...option, opt_value, id: randomUUID() },
      ),
    ),
    removed.length > 0 &&
      tx.execute(
        deleteFrom('extradhcpopts')
          .where(
            'port_id',
            'in',
            ports.map(({ id }) => id),
          )
          .where(sql<boolean>`(port_id, opt_name, ip_version) IN (${removed})`),
      ),
  ]);
}
