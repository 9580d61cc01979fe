import { sql, type Session, type Where } from '@deuteron/platform/database';
import { allNamed, Unavailable } from '@deuteron/platform/runtime';
import { selectFrom } from '../query.js';
import { CHASSIS_PROJECTION, ChassisRow, ProjectionRow } from './projection.js';

type ListColumn = 'physical_networks' | 'iface_types' | 'cms_options' | 'zones';

/** The last known facts of a chassis. They are used while OVN or agent-liveness is unavailable. */
export type Chassis = Omit<ChassisRow, ListColumn> & Record<ListColumn, string[]>;

/**
 * The matching chassis, live ones first: a reinstalled host can leave a dead one of the same hostname behind.
 * Throws `Unavailable` before Southbound has ever been read, when finding none would prove nothing.
 */
export async function readChassis(session: Session, where: Where<ChassisRow> = {}): Promise<Chassis[]> {
  const { projected, rows } = await allNamed({
    projected: session.findOne(ProjectionRow, CHASSIS_PROJECTION),
    rows: session.find(ChassisRow, where),
  });
  if (!projected) throw new Unavailable('agent-liveness', "it has not read the chassis from OVN's Southbound yet");
  return rows.map(withLists).sort((a, b) => Number(b.alive) - Number(a.alive));
}

function withLists(row: Readonly<ChassisRow>): Chassis {
  const list = (column: ListColumn) => JSON.parse(row[column]) as string[];
  return {
    ...row,
    physical_networks: list('physical_networks'),
    iface_types: list('iface_types'),
    cms_options: list('cms_options'),
    zones: list('zones'),
  };
}

const ZONES = sql<{ name: string }>`
  JSON_TABLE(zones, '$[*]' COLUMNS (name varchar(255) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin PATH '$'))`;

/** Selects the `name` of every availability zone that has a gateway chassis. */
export const GATEWAY_ZONES = selectFrom(['deuteron_chassis', ZONES.as('zone')])
  .select('zone.name')
  .distinct()
  .where('is_gateway', '=', true);

export async function readGatewayZones(session: Session): Promise<string[]> {
  return (await session.rows(GATEWAY_ZONES)).map(({ name }) => name);
}
