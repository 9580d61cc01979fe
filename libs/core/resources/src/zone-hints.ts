import { selectFrom } from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import { apiError, Invalid, list, refine, text, type Type } from '@deuteron/platform/rest';

export const AvailabilityZoneNotFound = apiError(
  404,
  'AvailabilityZoneNotFound',
  (zones: readonly string[], member?: string) =>
    `AvailabilityZone ${zones.join(', ')} could not be found: no ${member ?? 'gateway'} is in it.`,
);

/** Hints are stored as a JSON list in one column. */
export function zoneHints(): Type<string[]> {
  return refine(list(text(), { unique: true }), (zones) => {
    if (JSON.stringify(zones).length > 255) throw new Invalid('names too many zones', 'InvalidInput');
    return zones;
  });
}

/** The agents that give a zone to each kind of resource. */
const AGENT_TYPES = { network: 'DHCP agent', router: 'L3 agent' } as const;

/** A zone is available while one of its agents is enabled. */
export async function readAgentZones(session: Session) {
  const rows = await session.rows(
    selectFrom('agents')
      .select(['availability_zone', 'agent_type', sql<0 | 1>`MAX(admin_state_up)`.as('available')])
      .where('agent_type', 'in', Object.values(AGENT_TYPES))
      .where('availability_zone', '<>', '')
      .groupBy(['availability_zone', 'agent_type']),
  );
  return rows.map(({ availability_zone, agent_type, available }) => ({
    name: availability_zone ?? '',
    resource: agent_type === AGENT_TYPES.network ? ('network' as const) : ('router' as const),
    state: available ? ('available' as const) : ('unavailable' as const),
  }));
}
