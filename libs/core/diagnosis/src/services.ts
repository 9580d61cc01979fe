/** The running services, and what waits for them in the outbox. */
import { readServiceProcesses, selectFrom, type ServiceProcess } from '@deuteron/model';
import { anyOf, sql, type Destination, type Session } from '@deuteron/platform/database';
import { fault, type Finding } from './chain.js';
import { listed } from './words.js';

/** The process that does a service's work, or else a fault that says why there is none. */
export async function activeProcessOf(session: Session, service: string): Promise<ServiceProcess | Finding> {
  const replicas = (await readServiceProcesses(session)).filter((each) => each.service === service);
  const active = replicas.find(({ role }) => role !== 'standby');
  if (active) return active;
  if (replicas.length === 0)
    return fault(
      'service_down',
      `no ${service} is running`,
      `Start it, or restart one that hangs: deuteron serve ${service}`,
    );
  const lacks = [...new Set(replicas.flatMap((replica) => replica.lacks))];
  const why = lacks.length > 0 ? `: it cannot reach ${listed(lacks)}` : '';
  return fault('service_down', `no ${service} is active${why}`, 'See "deuteron status".');
}

/** The items for a destination that mention any of some ids, and for how many seconds the oldest has waited. */
export async function waitingFor<Item>(session: Session, { name }: Destination<Item>, ids: readonly string[]) {
  const rows = await session.rows(
    selectFrom('deuteron_outbox')
      .select(['items', sql<number>`TIMESTAMPDIFF(SECOND, created_at, NOW(6))`.as('age')])
      .where('destination', '=', name)
      .where(anyOf(ids.map((id) => sql`INSTR(items, ${id})`)))
      .orderBy('id'),
  );
  const items = rows
    .flatMap((row) => JSON.parse(row.items) as Item[])
    .filter((item) => ids.some((id) => JSON.stringify(item).includes(id)));
  return { items, age: rows[0]?.age ?? 0 };
}

export function readBacklog(session: Session) {
  return session.rows(
    selectFrom('deuteron_outbox')
      .select((eb) => [
        'destination',
        eb.fn.countAll<number>().as('entries'),
        sql<number>`TIMESTAMPDIFF(SECOND, MIN(created_at), NOW(6))`.as('oldest_seconds'),
      ])
      .groupBy('destination')
      .orderBy('destination'),
  );
}
