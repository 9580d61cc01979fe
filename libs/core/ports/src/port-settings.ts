/** The attributes that each have a table of their own and no rules. */
import { randomUUID } from 'node:crypto';
import {
  ExtraDhcpOptionRow,
  PortDeviceProfileRow,
  PortNumaPolicyRow,
  PortOffloadTypeRow,
  PortSecurityRow,
  PortTrustedRow,
  PortUplinkPropagationRow,
} from '@deuteron/model';
import type { Entity, NewRow, Transaction } from '@deuteron/platform/database';
import type { NewPort } from './port.resource.js';

export type Settings = Omit<NewPort, 'network_id' | 'project_id'> & { id: string };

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
    storeDhcpOptions(tx, ports),
  ]);
}

/** Options are merged into those that the port has, and a null value removes one. */
async function storeDhcpOptions(tx: Transaction, ports: readonly Settings[]): Promise<void> {
  const options = ports.flatMap(({ id, extra_dhcp_opts = [] }) =>
    extra_dhcp_opts.map((option) => ({ ...option, port_id: id })),
  );
  await Promise.all([
    tx.upsert(
      ExtraDhcpOptionRow,
      options.flatMap(({ opt_value, ...option }) =>
        opt_value === null ? [] : { ...option, opt_value, id: randomUUID() },
      ),
    ),
    ...options.flatMap(({ opt_value, ...option }) => (opt_value === null ? tx.delete(ExtraDhcpOptionRow, option) : [])),
  ]);
}
