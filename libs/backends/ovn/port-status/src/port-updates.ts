/** Turns derived statuses into writes. Beside the status, OVN decides a gateway port's host and a virtual port's parent. */
import { writeStatuses, type HostBinding, type PortState, type StatusUpdate } from '@deuteron/core/port-status';
import { NO_BINDING, PortBindingLevelRow, PortBindingRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { deriveStatus, type DerivedStatus, type Observation } from './derive-status.js';

export interface PortUpdate extends StatusUpdate {
  readonly next: DerivedStatus;
}

function parentHostnameOf({ vif_details: { parent_hostname } }: PortState): string {
  return typeof parent_hostname === 'string' ? parent_hostname : '';
}

function claimsEarly({ vif_type, vif_details }: HostBinding): boolean {
  return vif_type === 'ovs' && vif_details.ovs_create_tap === true;
}

function migrationOf(port: PortState) {
  const { migrating_to: host } = port.profile;
  if (typeof host !== 'string' || host === '') return undefined;
  return { host, claimsEarly: claimsEarly(port.bindings.find((binding) => binding.host === host) ?? port) };
}

export function updateFor(port: PortState, onOvn: boolean, seen: Observation): PortUpdate {
  const parentHostname = parentHostnameOf(port);
  const next = deriveStatus({ ...port, onOvn, parentHostname, migration: migrationOf(port) }, seen);
  return { port, next, changesBinding: next.host !== port.host || next.parentHostname !== parentHostname };
}

export async function writeUpdates(tx: Transaction, updates: readonly PortUpdate[]): Promise<void> {
  const rebound = updates.filter(({ changesBinding }) => changesBinding);
  await Promise.all([writeStatuses(tx, updates), ...rebound.map((update) => writeBinding(tx, update))]);
}

async function writeBinding(tx: Transaction, { port, next: { host, parentHostname } }: PortUpdate): Promise<void> {
  const binding = { port_id: port.id, host: port.host };
  const vif_details =
    parentHostname === parentHostnameOf(port)
      ? undefined
      : JSON.stringify({ ...port.vif_details, parent_hostname: parentHostname });
  if (!port.hasActiveBinding) await tx.upsert(PortBindingRow, [{ ...NO_BINDING, port_id: port.id, status: 'ACTIVE' }]);
  await Promise.all([
    tx.update(PortBindingRow, binding, { host, vif_details }),
    host !== port.host && tx.update(PortBindingLevelRow, binding, { host }),
  ]);
}
