/** What agents report of services and flows. */
import { Locks } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { PENDING_DELETE, TapFlowRow, TapServiceRow } from '../entities.js';

/** `INACTIVE` says that a removal succeeded, and `PENDING_DELETE` that it failed. */
export const REPORTED_STATUSES = ['ACTIVE', 'ERROR', 'INACTIVE', PENDING_DELETE] as const;
export type ReportedStatus = (typeof REPORTED_STATUSES)[number];

/** A report that comes late must not bring back what is being deleted. */
const NOT_DELETED = ['DOWN', 'ACTIVE', 'ERROR'];

/** A deleted service keeps its VLAN while a flow may still send on it, since another project could get the VLAN next. */
export async function finishServices(tx: Transaction, ids: readonly string[]): Promise<void> {
  const locks = [...new Set(ids)].sort().map((id) => Locks.noNewReferences(TapServiceRow, id));
  const flows = await tx.lock(locks, () => tx.find(TapFlowRow, { tap_service_id: ids }));
  const unused = ids.filter((id) => !flows.some(({ tap_service_id }) => tap_service_id === id));
  await tx.delete(TapServiceRow, { id: unused, status: PENDING_DELETE });
}

export async function recordServiceStatus(tx: Transaction, id: string, status: ReportedStatus): Promise<void> {
  if (status === 'INACTIVE') await finishServices(tx, [id]);
  else if (status !== PENDING_DELETE) await tx.update(TapServiceRow, { id, status: NOT_DELETED }, { status });
}

export async function recordFlowStatus(tx: Transaction, id: string, status: ReportedStatus): Promise<void> {
  if (status === 'INACTIVE') await finishFlow(tx, id);
  else if (status !== PENDING_DELETE) await tx.update(TapFlowRow, { id, status: NOT_DELETED }, { status });
}

async function finishFlow(tx: Transaction, id: string): Promise<void> {
  const flow = await tx.findOne(TapFlowRow, { id, status: PENDING_DELETE });
  if (!flow) return;
  await tx.lock(Locks.noNewReferences(TapServiceRow, flow.tap_service_id), () => tx.delete(TapFlowRow, { id }));
  await finishServices(tx, [flow.tap_service_id]);
}
