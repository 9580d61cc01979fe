import { notifyFloatingIpHosts } from '@deuteron/backends/agents/routers';
import { FloatingIpRow, Locks } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';

/** A report can be older than a move to another router, or than a change from a port to port forwardings. */
function counts({ router_id, fixed_port_id }: FloatingIpRow, reporter: string, status: string): boolean {
  if (router_id === null) return status === 'DOWN';
  return router_id === reporter && (status !== 'DOWN' || fixed_port_id !== null);
}

export async function recordFloatingIpStatuses(
  tx: Transaction,
  routerId: string,
  statuses: Readonly<Record<string, string | null>>,
): Promise<void> {
  const changed = (await tx.find(FloatingIpRow, { id: Object.keys(statuses) })).flatMap((row) => {
    const status = statuses[row.id];
    return status && status !== row.status && counts(row, routerId, status) ? { ...row, status } : [];
  });
  const ids = changed.map(({ id }) => id);
  await tx.lock(Locks.revise(FloatingIpRow, ids), () =>
    Promise.all(changed.map(({ id, router_id, status }) => tx.update(FloatingIpRow, { id, router_id }, { status }))),
  );
  // After a migration, the old host's DOWN can come after the new host's ACTIVE. The new one repeats that once it is asked.
  await notifyFloatingIpHosts(
    tx,
    changed.filter(({ status }) => status === 'DOWN'),
  );
}
