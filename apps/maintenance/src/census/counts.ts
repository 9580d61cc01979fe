import { ROUTER_TROUBLES, troubledRouters } from '@deuteron/backends/agents/diagnosis';
import { NOTIFICATIONS, NOVA, OVN } from '@deuteron/bus';
import { FAILED_BINDINGS } from '@deuteron/core/diagnosis';
import { reportedWithin, selectFrom } from '@deuteron/model';
import { countSetAside, sql, type Session, type TypedQuery } from '@deuteron/platform/database';
import type { Config } from '@deuteron/platform/runtime';
import type { Sample } from './sample.js';

const DESTINATIONS = [OVN, NOVA, NOTIFICATIONS].map(({ name }) => name);
const AGENT_STATES = ['alive', 'dead', 'disabled'];
const CONNECTION_STATUSES = ['ACTIVE', 'DOWN', 'ERROR', 'PENDING_CREATE'];

const COUNT = sql<number>`COUNT(*)`.as('value');

/** The column `value` is the sample, and the others are its labels. */
async function samplesOf(session: Session, query: TypedQuery<{ value: number | string }>): Promise<Sample[]> {
  const rows = await session.rows(query);
  return rows.map(({ value, ...labels }) => ({ labels, value: Number(value) }));
}

/** A later sample replaces an earlier one, so these stand for the groups that have no rows. */
function zeros(label: string, values: readonly string[], others: Sample['labels'] = {}): Sample[] {
  return values.map((each) => ({ labels: { ...others, [label]: each }, value: 0 }));
}

export async function countOutboxRows(session: Session): Promise<Sample[]> {
  const query = selectFrom('deuteron_outbox').select(['destination', COUNT]).groupBy('destination');
  return [...zeros('destination', DESTINATIONS), ...(await samplesOf(session, query))];
}

export async function ageOfOutbox(session: Session): Promise<Sample[]> {
  const oldest = selectFrom('deuteron_outbox')
    .select((eb) => eb.fn.min('id').as('id'))
    .groupBy('destination');
  const query = selectFrom(oldest.as('oldest'))
    .innerJoin('deuteron_outbox', 'deuteron_outbox.id', 'oldest.id')
    .select(['destination', sql<number>`TIMESTAMPDIFF(MICROSECOND, created_at, NOW(6)) / 1E6`.as('value')]);
  return [...zeros('destination', DESTINATIONS), ...(await samplesOf(session, query))];
}

export async function countItemsSetAside(session: Session): Promise<Sample[]> {
  const counts = await countSetAside(session);
  return [
    ...zeros('destination', [NOVA.name, NOTIFICATIONS.name]),
    ...counts.map(({ destination, items }) => ({ labels: { destination }, value: items })),
  ];
}

export async function countAgents(session: Session, downTime: number): Promise<Sample[]> {
  const state = sql<string>`IF(admin_state_up, IF(${reportedWithin(downTime)}, 'alive', 'dead'), 'disabled')`;
  const ofOvn = selectFrom('deuteron_ovn_agents')
    .select(['agent_type', sql<string>`IF(alive, 'alive', 'dead')`.as('state'), COUNT])
    .groupBy(['agent_type', 'state']);
  const query = selectFrom('agents')
    .select(['agent_type', state.as('state'), COUNT])
    .groupBy(['agent_type', 'state'])
    .unionAll(ofOvn);
  const samples = await samplesOf(session, query);
  return [...samples.flatMap(({ labels }) => zeros('state', AGENT_STATES, labels)), ...samples];
}

export function countFailedBindings(session: Session): Promise<Sample[]> {
  return samplesOf(session, selectFrom(FAILED_BINDINGS.as('failed')).select(COUNT));
}

export async function countTroubledRouters(session: Session, config: Config): Promise<Sample[]> {
  const troubled = await troubledRouters(session, config);
  return ROUTER_TROUBLES.map((trouble) => ({ labels: { trouble }, value: troubled.get(trouble)?.length ?? 0 }));
}

export async function countVpnConnections(session: Session): Promise<Sample[]> {
  const query = selectFrom('ipsec_site_connections')
    .select(['status', COUNT])
    .where('admin_state_up', '=', true)
    .groupBy('status');
  return [...zeros('status', CONNECTION_STATUSES), ...(await samplesOf(session, query))];
}
