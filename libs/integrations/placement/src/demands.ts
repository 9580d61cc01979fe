/** What servers need from Placement, as SQL has it. */
import {
  GUARANTEE_TYPES,
  guaranteesOf,
  providerOf,
  readQosRules,
  selectFrom,
  type Demand,
  type Reallocation,
} from '@deuteron/model';
import { Destination, sql, type Session } from '@deuteron/platform/database';

/** Reallocations that must be checked again later. Each row is held until then. */
export const REFUSED = new Destination<Reallocation>('placement-refused');

/** A held row is a request's reservation. Should the request die, the hold runs out and the relay gives it back. */
export const RESERVED = new Destination<Reallocation>('placement-reserved');

export async function storedDemands(session: Session, server: string): Promise<Demand[]> {
  const ports = await session.rows(
    selectFrom('ports')
      .innerJoin('ml2_port_bindings as binding', 'binding.port_id', 'ports.id')
      .leftJoin('qos_port_policy_bindings as own', 'own.port_id', 'ports.id')
      .leftJoin('qos_network_policy_bindings as inherited', 'inherited.network_id', 'ports.network_id')
      .select((eb) => [
        'ports.id',
        'binding.profile',
        eb.fn.coalesce('own.policy_id', 'inherited.policy_id').as('policy_id'),
      ])
      .where('ports.device_id', '=', server)
      .where('binding.status', '=', 'ACTIVE')
      .where('binding.profile', '<>', ''),
  );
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
  const rows = await session.rows(
    selectFrom('deuteron_outbox')
      .select('items')
      .where('destination', '=', RESERVED.name)
      .where('held_until', '>', sql<string>`NOW(6)`),
  );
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
