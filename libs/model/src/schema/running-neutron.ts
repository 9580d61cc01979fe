/** The signs of a Neutron server that still runs. */
import { sql, uncheckedQuery, type Session } from '@deuteron/platform/database';
import { consumersOf } from '@deuteron/platform/messaging';
import type { Config } from '@deuteron/platform/runtime';
import { selectFrom } from '../query.js';

/** Neutron's workers touch their rows twice within this time, and count each other dead after it. */
const HASH_RING_TIMEOUT_S = 60;
/** Agents report every 30 s by default. */
const RECENT_REPORT_S = 60;
/** Each of Neutron's RPC workers reads this queue, and none of our services does. */
const NEUTRONS_QUEUE = 'q-server-resource-versions';

async function hashRingHosts(session: Session): Promise<string[]> {
  const rows = await session.rows(
    selectFrom('ovn_hash_ring')
      .select('hostname')
      .distinct()
      .where('updated_at', '>', sql<string>`NOW() - INTERVAL ${HASH_RING_TIMEOUT_S} SECOND`),
  );
  return rows.map(({ hostname }) => hostname);
}

/** A heartbeat can be ours once one of our services has run, which leaves a lease. */
async function takesReports(session: Session): Promise<boolean> {
  const hasLeases = (await session.row(uncheckedQuery(sql`SHOW TABLES LIKE 'deuteron_leases'`))) !== undefined;
  const recent = await session.row(
    selectFrom('agents')
      .select('id')
      .where('heartbeat_timestamp', '>', sql<string>`UTC_TIMESTAMP() - INTERVAL ${RECENT_REPORT_S} SECOND`)
      .where(sql<0 | 1>`NOT EXISTS (SELECT 1 FROM ovn_revision_numbers)`)
      .$if(hasLeases, (query) => query.where(sql<0 | 1>`NOT EXISTS (SELECT 1 FROM deuteron_leases)`))
      .limit(1),
  );
  return recent !== undefined;
}

/**
 * What shows that Neutron still runs on this database, if anything does. Without OVN its workers leave no row of their
 * own, but the broker knows at once when they come and go. Agents' heartbeats count only if the broker cannot say,
 * since waiting for those to age would make the agents look dead. SQL sessions tell nothing: Neutron and we share one
 * account, and a proxy keeps sessions open.
 */
export async function runningNeutron(session: Session, config: Config): Promise<string | undefined> {
  const hosts = await hashRingHosts(session);
  if (hosts.length > 0)
    return `Neutron still runs on this database, from ${hosts.join(', ')}: stop it, and allow ${HASH_RING_TIMEOUT_S} s for its ovn_hash_ring rows to age`;
  const workers = await consumersOf(config, NEUTRONS_QUEUE);
  if (workers === undefined && (await takesReports(session)))
    return `Neutron seems to run on this database, since a server is taking the reports of agents: stop it, and allow ${RECENT_REPORT_S} s`;
  return workers
    ? `Neutron still runs, since its RPC workers read the queue ${NEUTRONS_QUEUE} (${workers} of them): stop it on every host`
    : undefined;
}
