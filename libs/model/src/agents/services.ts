import { sql, type Session, type Transaction } from '@deuteron/platform/database';
import { selectFrom } from '../query.js';

export const HEARTBEAT_SECONDS = 5;
const SILENT_AFTER_SECONDS = 3 * HEARTBEAT_SECONDS;

/** What a process of a control service says of itself. */
export interface Heartbeat {
  service: string;
  /** The first release did not record it. */
  version?: string;
  host: string;
  pid: number;
  /** Null for a service whose copies all work at once. */
  role: 'active' | 'standby' | null;
  /** The dependencies that it cannot use. */
  lacks: string[];
  /** Why each failing task fails, by its name. */
  troubles: Record<string, string>;
}

export interface ServiceProcess extends Heartbeat {
  uptime_seconds: number;
}

type Writer = Pick<Transaction, 'execute'>;

export async function recordHeartbeat(tx: Writer, id: string, uptime: number, heartbeat: Heartbeat): Promise<void> {
  await tx.execute(sql`
    INSERT INTO deuteron_services (id, heartbeat, started_at, seen_at)
    VALUES (${id}, ${JSON.stringify(heartbeat)}, NOW(6) - INTERVAL ${Math.round(uptime)} SECOND, NOW(6))
    ON DUPLICATE KEY UPDATE heartbeat = VALUES(heartbeat), seen_at = VALUES(seen_at)`);
}

/** Removes a process that stops, along with any that ended without removing their row. */
export async function forgetProcess(tx: Writer, id: string): Promise<void> {
  await tx.execute(sql`DELETE FROM deuteron_services WHERE id = ${id} OR seen_at < NOW() - INTERVAL 1 HOUR`);
}

/** The processes that were heard from lately, the latest first. */
export async function readServiceProcesses(session: Session): Promise<ServiceProcess[]> {
  const rows = await session.rows(
    selectFrom('deuteron_services')
      .select(['heartbeat', sql<number>`TIMESTAMPDIFF(SECOND, started_at, NOW(6))`.as('uptime_seconds')])
      .where('seen_at', '>', sql<string>`NOW(6) - INTERVAL ${SILENT_AFTER_SECONDS} SECOND`)
      .orderBy('seen_at', 'desc'),
  );
  return rows.map(({ heartbeat, uptime_seconds }) => ({ ...(JSON.parse(heartbeat) as Heartbeat), uptime_seconds }));
}
