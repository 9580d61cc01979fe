import type { ServiceStatus } from '@deuteron/bus';
import { TunnelFailureRow, updateTable, VpnServiceRow } from '@deuteron/model';
import { sql, type Transaction } from '@deuteron/platform/database';
import { isRecord, isStorable } from '@deuteron/platform/rest';
import type { VpnBackend } from '../vpn-backend.js';

export const PENDING = ['PENDING_CREATE', 'PENDING_UPDATE', 'PENDING_DELETE'];

const REPORTABLE: readonly unknown[] = ['ACTIVE', 'DOWN', 'ERROR'];
const LONGEST_REASON = 1000;

/** Resolves to whether the report was taken. One that makes no sense is skipped, so that the others count. */
async function applyReport(
  tx: Transaction,
  table: 'vpnservices' | 'ipsec_site_connections',
  id: unknown,
  report: unknown,
  needsFlag: boolean,
): Promise<boolean> {
  if (typeof id !== 'string' || !isStorable(id) || !isRecord(report) || !REPORTABLE.includes(report.status))
    return false;
  const update = updateTable(table)
    .set({ status: String(report.status) })
    .where('id', '=', id);
  const endsPending = !needsFlag || report.updated_pending_status === true;
  return (await tx.execute(endsPending ? update : update.where('status', 'not in', PENDING))) > 0;
}

async function applyToConnection(
  tx: Transaction,
  connection_id: string,
  report: unknown,
  needsFlag: boolean,
): Promise<void> {
  if (!(await applyReport(tx, 'ipsec_site_connections', connection_id, report, needsFlag)) || !isRecord(report)) return;
  const { status, reason } = report;
  if (status === 'ACTIVE' || typeof reason !== 'string') await tx.delete(TunnelFailureRow, { connection_id });
  else await tx.upsert(TunnelFailureRow, [{ connection_id, reason: reason.slice(0, LONGEST_REASON).toWellFormed() }]);
}

export async function recordStatuses(
  tx: Transaction,
  { needsPendingFlag }: VpnBackend,
  reports: readonly ServiceStatus[],
): Promise<void> {
  await Promise.all(
    reports.flatMap((report) => [
      applyReport(tx, 'vpnservices', report.id, report, needsPendingFlag),
      ...Object.entries({ ...report.ipsec_site_connections }).map(([id, each]) =>
        applyToConnection(tx, id, each, needsPendingFlag),
      ),
    ]),
  );
}

/** What an agent has reported no longer holds once the router has left it. */
export async function markUnhosted(tx: Transaction, routerId: string): Promise<void> {
  await Promise.all([
    tx.update(VpnServiceRow, { router_id: routerId, status: 'ACTIVE' }, { status: 'DOWN' }),
    tx.execute(sql`
      UPDATE ipsec_site_connections c JOIN vpnservices service ON service.id = c.vpnservice_id SET c.status = 'DOWN'
      WHERE service.router_id = ${routerId} AND c.status IN ('ACTIVE', 'PENDING_UPDATE')`),
  ]);
}

/** The L3 agent leaves a disabled connection out of its daemon's configuration, and so never reports on it. */
export async function markDisabledDown(tx: Transaction, routerId: string): Promise<void> {
  await tx.execute(sql`
    UPDATE ipsec_site_connections c JOIN vpnservices service ON service.id = c.vpnservice_id SET c.status = 'DOWN'
    WHERE service.router_id = ${routerId} AND c.status IN (${PENDING})
      AND NOT (service.admin_state_up AND c.admin_state_up)`);
}

/** A pending status is how the protocol asks an agent for a report, and the periodic task reminds the agent until it comes. */
export async function awaitReports(tx: Transaction, routerId: string): Promise<void> {
  await tx.execute(sql`
    UPDATE ipsec_site_connections c JOIN vpnservices service ON service.id = c.vpnservice_id
    SET c.status = 'PENDING_UPDATE'
    WHERE service.router_id = ${routerId} AND service.admin_state_up AND c.admin_state_up AND c.status <> 'PENDING_CREATE'`);
}
