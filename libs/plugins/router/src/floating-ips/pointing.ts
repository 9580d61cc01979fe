import { FloatingIpRow, updateObject } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';

/** What a floating IP is associated with. One with port forwardings has only a router. */
export type Association = Pick<FloatingIpRow, 'fixed_port_id' | 'fixed_ip_address' | 'router_id'>;

export const UNASSOCIATED: Association = { fixed_port_id: null, fixed_ip_address: null, router_id: null };

/** A write is answered once it is in Northbound, so the status need not wait for that. */
export function statusOf({ router_id }: Association): string {
  return router_id === null ? 'DOWN' : 'ACTIVE';
}

export function point(tx: Transaction, from: Pick<FloatingIpRow, 'id' | 'router_id'>, to: Association): Promise<void> {
  return updateObject(tx, FloatingIpRow, from.id, {
    ...to,
    status: statusOf(to),
    last_known_router_id: from.router_id,
  });
}
