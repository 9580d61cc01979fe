import { NOTIFICATIONS, NOVA, OVN } from '@deuteron/bus';
import { reportedWithin } from '@deuteron/model';
import { sql, type Session, type Sql } from '@deuteron/platform/database';
import type { Sample } from './sample.js';

const DESTINATIONS = [OVN, NOVA, NOTIFICATIONS].map(({ name }) => name);
const AGENT_STATES = ['alive', 'dead', 'disabled'];
const CONNECTION_STATUSES = ['ACTIVE', 'DOWN', 'ERROR', 'PENDING_CREATE'];

/** The column `value` is the sample, and the others are its labels. */
async function samplesOf(session: Session, query: Sql): Promise<Sample[]> {
  const rows = await session.rows<Record<string, string>>(query);
  return rows.map(({ value, ...labels }) => ({ labels, value: Number(value) }));
}

/** A later sample replaces an earlier one, so these stand for the groups that have no rows. */
function zeros(label: string, values: readonly string[], others: Sample['labels'] = {}): Sample[] {
  return values.map((each) => ({ labels: { ...others, [label]: each }, value: 0 }));
}

export async function countOutboxRows(session: Session): Promise<Sample[]> {
  const query = sql`SELECT destination, COUNT(*) AS value FROM deuteron_outbox GROUP BY destination`;
  return [...zeros('destination', DESTINATIONS), ...(await samplesOf(session, query))];
}

export async function ageOfOutbox(session: Session): Promise<Sample[]> {
  const query = sql`
    SELECT destination, TIMESTAMPDIFF(MICROSECOND, created_at, NOW(6)) / 1e6 AS value
    FROM (SELECT MIN(id) AS id FROM deuteron_outbox GROUP BY destination) oldest JOIN deuteron_outbox USING (id)`;
  return [...zeros('destination', DESTINATIONS), ...(await samplesOf(session, query))];
}

export async function countAgents(session: Session, downTime: number): Promise<Sample[]> {
  const samples = await samplesOf(
    session,
    sql`
    SELECT agent_type, IF(alive, 'alive', 'dead') AS state, COUNT(*) AS value FROM deuteron_ovn_agents GROUP BY 1, 2
    UNION ALL
    SELECT agent_type, CASE WHEN NOT admin_state_up THEN 'disabled' WHEN ${reportedWithin(downTime)} THEN 'alive' ELSE 'dead' END,
      COUNT(*) FROM agents GROUP BY 1, 2`,
  );
  return [...samples.flatMap(({ labels }) => zeros('state', AGENT_STATES, labels)), ...samples];
}

/** Not from `deuteron_binding_failures`, which lacks those that failed under Neutron. */
export function countFailedBindings(session: Session): Promise<Sample[]> {
  return samplesOf(session, sql`SELECT COUNT(*) AS value FROM ml2_port_bindings WHERE vif_type = 'binding_failed'`);
}

export async function countVpnConnections(session: Session): Promise<Sample[]> {
  const query = sql`SELECT status, COUNT(*) AS value FROM ipsec_site_connections WHERE admin_state_up GROUP BY status`;
  return [...zeros('status', CONNECTION_STATUSES), ...(await samplesOf(session, query))];
}
