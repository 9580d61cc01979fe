import { sql, uncheckedQuery, type Session } from '@deuteron/platform/database';
import { selectFrom } from '../query.js';

/** Agents report every 30 s by default. */
const RECENT_S = 60;

export const NEUTRON_TAKES_REPORTS = `Neutron seems to run on this database, since a server has just stored an agent's report: stop it, and allow ${RECENT_S} s`;

/**
 * Without OVN, Neutron's workers leave no row of their own, and show only in the heartbeats that they store for agents.
 * A heartbeat can be ours once one of our services has run, which leaves a lease.
 */
export async function neutronTakesReports(session: Session): Promise<boolean> {
  const recent = await session.row(
    selectFrom('agents')
      .select('id')
      .where('heartbeat_timestamp', '>', sql<string>`UTC_TIMESTAMP() - INTERVAL ${RECENT_S} SECOND`)
      .where(sql<0 | 1>`NOT EXISTS (SELECT 1 FROM ovn_revision_numbers)`)
      .$if(await hasLeaseTable(session), (query) => query.where(sql<0 | 1>`NOT EXISTS (SELECT 1 FROM deuteron_leases)`))
      .limit(1),
  );
  return recent !== undefined;
}

/** "deuteron check" also reads a database that has not been upgraded. */
async function hasLeaseTable(session: Session): Promise<boolean> {
  return (await session.row(uncheckedQuery(sql`SHOW TABLES LIKE 'deuteron_leases'`))) !== undefined;
}
