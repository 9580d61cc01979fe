/** What servers need from Placement, as SQL has it. */
import {
  GUARANTEE_TYPES,
  guaranteesOf,
  providerOf,
  readQosRules,
  type Demand,
  type Reallocation,
} from '@deuteron/model';
import { Destination, sql, type Session } from '@deuteron/platform/database';

/** What Placement refused, or needs a second look, waits here, where it holds up nothing else and outlasts a restart. */
export const REFUSED = new Destination<Reallocation>('placement-refused');

/** A held row is a request's reservation. Should the request die, the hold runs out and the relay gives it back. */
export const RESERVED = new Destination<Reallocation>('placement-reserved');

export async function storedDemands(session: Session, server: string): Promise<Demand[]> {
  const ports = await session.rows<{ id: string; profile: string; policy_id: string | null }>(sql`
    SELECT id, profile, IFNULL(own.policy_id, inherited.policy_id) AS policy_id FROM ports
    JOIN ml2_port_bindings binding ON binding.port_id = id AND binding.status = 'ACTIVE'
    LEFT JOIN qos_port_policy_bindings own ON own.port_id = id LEFT JOIN qos_network_policy_bindings inherited USING (network_id)
    WHERE device_id = ${server} AND profile <> ''`);
  const rulesOf = await readQosRules(
    session,
    ports.map(({ policy_id }) => policy_id),
    GUARANTEE_TYPES,
  );
  return ports.flatMap(({ id, profile, policy_id }) =>
    guaranteesOf(id, rulesOf(policy_id)).flatMap((guarantee) => {
      const provider = providerOf(guarantee, JSON.parse(profile) as Record<string, unknown>);
      return provider === undefined ? [] : { port_id: id, provider, resources: guarantee.resources };
    }),
  );
}

/** The reservations of the requests that are under way. */
export async function readReservations(session: Session): Promise<Reallocation[]> {
  const rows = await session.rows<{ items: string }>(sql`
    SELECT items FROM deuteron_outbox WHERE destination = ${RESERVED.name} AND held_until > NOW(6)`);
  return rows.flatMap(({ items }) => JSON.parse(items) as Reallocation[]);
}

export function grownOn(server: string, changes: readonly Reallocation[]): Demand[] {
  return changes.flatMap((change) => (change.server === server && change.grown) || []);
}

/** The sum over ports, by resource class. A port that has a stored and a reserved amount counts with the larger. */
export function totalsOn(provider: string, demands: readonly Demand[]): Map<string, number> {
  const totals = new Map<string, number>();
  const served = demands.filter((demand) => demand.provider === provider);
  for (const own of Map.groupBy(served, ({ port_id }) => port_id).values()) {
    for (const name of new Set(own.flatMap(({ resources }) => Object.keys(resources)))) {
      const amount = Math.max(...own.map(({ resources }) => resources[name] ?? 0));
      if (amount > 0) totals.set(name, (totals.get(name) ?? 0) + amount);
    }
  }
  return totals;
}
