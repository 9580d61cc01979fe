/** Finds the one object that an operator means. */
import { addressVersion, canonicalAddress } from '@deuteron/ip';
import { sql, UnstorableValue, type Session, type Sql } from '@deuteron/platform/database';
import { listed, resembling } from './words.js';

export interface Match {
  readonly id: string;
  readonly name: string | null;
  readonly project_id: string | null;
}

/** The question names nothing, or too much. */
export class Unanswerable extends Error {
  constructor(
    message: string,
    readonly matches: readonly Partial<Match & { network: string }>[] = [],
  ) {
    super(message);
  }
}

const KINDS = {
  port: { noun: 'port', rows: sql`SELECT id, name, project_id FROM ports` },
  router: { noun: 'router', rows: sql`SELECT id, name, project_id FROM routers` },
  floatingip: { noun: 'floating IP', rows: sql`SELECT id, floating_ip_address AS name, project_id FROM floatingips` },
  vpn: {
    noun: 'VPN connection or service',
    rows: sql`SELECT id, name, project_id FROM ipsec_site_connections UNION ALL SELECT id, name, project_id FROM vpnservices`,
  },
};
export type Kind = keyof typeof KINDS;

const ID_PREFIX = /^[\da-f]{8}[\da-f-]*$/i;
const MOST_LISTED = 20;

/** The readings of a text, from the most certain down. */
function readings(kind: Kind, text: string): Sql[] {
  const address = addressVersion(text) && canonicalAddress(text);
  const ofPort = [
    sql`id IN (SELECT id FROM ports WHERE device_id = ${text} OR mac_address = ${text})`,
    ...(address ? [sql`id IN (SELECT port_id FROM ipallocations WHERE ip_address = ${address})`] : []),
  ];
  return [
    sql`id = ${text}`,
    sql`name = BINARY ${text}`,
    sql`name = ${text}`,
    ...(kind === 'port' ? ofPort : []),
    ...(ID_PREFIX.test(text) ? [sql`id LIKE ${`${text}%`}`] : []),
  ];
}

const within = (project: string | undefined) => (project === undefined ? sql`TRUE` : sql`project_id = ${project}`);

export async function matchesOf(session: Session, kind: Kind, text: string, project?: string): Promise<Match[]> {
  try {
    for (const reading of text === '' ? [] : readings(kind, text)) {
      const rows = await session.rows<Match>(sql`
        SELECT * FROM (${KINDS[kind].rows}) candidates WHERE ${reading} AND ${within(project)} ORDER BY project_id, id`);
      if (rows.length > 0) return rows;
    }
  } catch (error) {
    // No name can hold such a text.
    if (!(error instanceof UnstorableValue)) throw error;
  }
  return [];
}

async function suggestion(session: Session, kind: Kind, text: string, project?: string): Promise<string> {
  for (const other of Object.keys(KINDS) as Kind[]) {
    if (other !== kind && (await matchesOf(session, other, text, project)).length > 0)
      return ` A ${KINDS[other].noun} does: see "deuteron explain ${other}".`;
  }
  const rows = await session.rows<{ name: string }>(sql`
    SELECT DISTINCT name FROM (${KINDS[kind].rows}) candidates WHERE name <> '' AND ${within(project)}`);
  const near = resembling(
    text,
    rows.map(({ name }) => name),
  );
  return near.length > 0 ? ` Did you mean ${listed(near, 'or')}?` : '';
}

async function ambiguity(session: Session, kind: Kind, text: string, matches: readonly Match[]): Promise<Unanswerable> {
  const shown = matches.slice(0, MOST_LISTED);
  const places = await session.rows<{ id: string; network: string }>(sql`
    SELECT ports.id, COALESCE(NULLIF(networks.name, ''), networks.id) AS network
    FROM ports JOIN networks ON networks.id = network_id WHERE ports.id IN (${shown.map(({ id }) => id)})`);
  const orProject = new Set(matches.map(({ project_id }) => project_id)).size > 1 ? ', or add --project' : '';
  return new Unanswerable(
    `'${text}' fits more than one ${KINDS[kind].noun} (${matches.length}). Give an id${orProject}.`,
    shown.map((match) => ({ ...match, ...places.find(({ id }) => id === match.id) })),
  );
}

export async function lookUp(session: Session, kind: Kind, text: string, project?: string): Promise<Match> {
  const [match, ...others] = await matchesOf(session, kind, text, project);
  if (!match) {
    const where = project === undefined ? '' : ` in project ${project}`;
    throw new Unanswerable(
      `no ${KINDS[kind].noun}${where} matches '${text}'.${await suggestion(session, kind, text, project)}`,
    );
  }
  if (others.length > 0) throw await ambiguity(session, kind, text, [match, ...others]);
  return match;
}

/** For a row that a foreign key, or a look-up in the same snapshot, vouches for. */
export async function certain<Row>(row: Promise<Row | undefined>): Promise<Row> {
  const found = await row;
  if (found === undefined) throw new Unanswerable('the database refers to a row that it does not have');
  return found;
}
