import { NOVA } from '@deuteron/bus';
import { belongsToServer } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { Port } from './port.resource.js';

/** Tells Nova, after the commit, about a port that belongs to one of its servers. */
export function tellNova(
  tx: Transaction,
  name: 'network-changed' | 'network-vif-deleted',
  port: Pick<Port, 'id' | 'device_id' | 'device_owner'>,
): void {
  if (belongsToServer(port)) {
    tx.outbox.add(NOVA, { name, server_uuid: port.device_id, tag: port.id });
  }
}
