import {
  plugged,
  readPortStates,
  unchanged,
  unplugged,
  writeStatuses,
  type NextStatus,
  type PortState,
} from '@deuteron/core/port-status';
import { PortStorageHooks, type Decision, type NewPort, type Port, type PortPatch } from '@deuteron/core/ports';
import { BAREMETAL_DRIVER, PortBlock } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { Injectable, Module } from '@nestjs/common';

function nextStatusOf(port: PortState): NextStatus {
  if (port.driver !== BAREMETAL_DRIVER || !port.admin_state_up) return unplugged(port);
  const blocks = port.blocks.filter((block) => block !== PortBlock.wiring);
  // A DHCP agent's report lifts the last block, and then turns the port ACTIVE.
  if (blocks.length > 0 && port.status !== 'ACTIVE') return { ...unchanged(port), blocks };
  return plugged(port, { destination: null, again: port.status !== 'ACTIVE' });
}

/** The ports must be new or revised, so that they are locked. */
async function followBindings(tx: Transaction, ids: readonly string[]): Promise<void> {
  if (ids.length === 0) return;
  const { ports } = await readPortStates(tx, ids);
  // A port that another driver has bound is that driver's to report.
  const own = ports.filter(
    ({ driver, vnic_type }) => driver === BAREMETAL_DRIVER || (driver === null && vnic_type === 'baremetal'),
  );
  await writeStatuses(
    tx,
    own.map((port) => ({ port, next: nextStatusOf(port) })),
  );
}

/** Nobody reports a node's cable, so its port counts as plugged from the moment that it is bound. */
@Injectable()
export class BaremetalPortHooks extends PortStorageHooks {
  override afterInsert(tx: Transaction, ports: readonly (NewPort & { id: string })[]): Promise<void> {
    const placed = ports.filter((port) => port['binding:vnic_type'] === 'baremetal' && port['binding:host_id']);
    return followBindings(
      tx,
      placed.map(({ id }) => id),
    );
  }

  override async afterUpdate(tx: Transaction, _: Viewer, port: Port, patch: PortPatch, decision?: Decision) {
    const matters = decision !== undefined || patch.admin_state_up !== undefined || patch.device_id !== undefined;
    if (matters && (decision?.vnic_type ?? port['binding:vnic_type']) === 'baremetal')
      await followBindings(tx, [port.id]);
  }

  override afterRebind(tx: Transaction, ids: readonly string[]): Promise<void> {
    return followBindings(tx, ids);
  }
}

@Module({ providers: [BaremetalPortHooks] })
export class BaremetalModule {}
