/** Finds the one object that an operator means. */
import { addressVersion, canonicalAddress } from '@deuteron/ip';
import { selectFrom } from '@deuteron/model';
import { sql, UnstorableValue, type Session } from '@deuteron/platform/database';
import type { AliasableExpression } from 'kysely';
import { listed, resembling } from './words.js';

export interface Match {
  readonly id: string;
  readonly name: string | null;
  readonly project_id: string | null;
}

/** The question matches no object or several, or cannot be answered on this cloud. */
export class Unanswerable extends Error {
  constructor(
    message: string,
    readonly matches: readonly Partial<Match & { network: string }>[] = [],
  ) {
    super(message);
  }
}

const COLUMNS = ['id', 'name', 'project_id'] as const;
const KINDS = {
  port: { noun: 'port', rows: selectFrom('ports').select(COLUMNS) },
  router: { noun: 'router', rows: selectFrom('routers').select(COLUMNS) },
  floatingip: {
    noun: 'floating IP',
    rows: selectFrom('floatingips').select(['id', 'floating_ip_address as name', 'project_id']),
  },
  vpn: {
    noun: 'VPN connection or service',
    rows: selectFrom('ipsec_site_connections').select(COLUMNS).unionAll(selectFrom('vpnservices').select(COLUMNS)),
  },
};
export type Kind = keyof typeof KINDS;

const ID_PREFIX = /^[\da-f]{8}[\da-f-]*$/i;
const MOST_LISTED = 20;

/** Shows a network by its name, or by its id if it has none. */
export const NETWORK_LABEL = sql<string>`COALESCE(NULLIF(networks.name, ''), networks.id)`;

function candidatesOf(kind: Kind, project: string | undefined) {
  const rows: AliasableExpression<Match> = KINDS[kind].rows;
  const all = selectFrom(rows.as('candidates'));
  return project === undefined ? all : all.where('project_id', '=', project);
}

/** The queries for what a text may mean, from the most exact to the least. */
function searchesFor(kind: Kind, text: string, project: string | undefined) {
  const candidates = candidatesOf(kind, project).select(COLUMNS).orderBy('project_id').orderBy('id');
  const address = addressVersion(text) && canonicalAddress(text);
  const byDeviceOrMac = selectFrom('ports')
    .select('id')
    .where((eb) => eb.or([eb('device_id', '=', text), eb('mac_address', '=', text)]));
  const portIds = [
    byDeviceOrMac,
    ...(address ? [selectFrom('ipallocations').select('port_id').where('ip_address', '=', address)] : []),
  ];
  return [
    candidates.where('id', '=', text),
    candidates.where('name', '=', sql<string>`BINARY ${text}`),
    candidates.where('name', '=', text),
    ...(kind === 'port' ? portIds.map((ids) => candidates.where(sql<boolean>`id IN ${ids}`)) : []),
    ...(ID_PREFIX.test(text) ? [candidates.where('id', 'like', `${text}%`)] : []),
  ];
}

export async function matchesOf(session: Session, kind: Kind, text: string, project?: string): Promise<Match[]> {
  try {
    for (const search of text === '' ? [] : searchesFor(kind, text, project)) {
      const rows = await session.rows(search);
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
  const rows = await session.rows(candidatesOf(kind, project).select('name').distinct());
  const near = resembling(
    text,
    rows.flatMap(({ name }) => name || []),
  );
  return near.length > 0 ? ` Did you mean ${listed(near, 'or')}?` : '';
}

async function ambiguity(session: Session, kind: Kind, text: string, matches: readonly Match[]): Promise<Unanswerable> {
  const shown = matches.slice(0, MOST_LISTED);
  const places = await session.rows(
    selectFrom('ports')
      .innerJoin('networks', 'networks.id', 'ports.network_id')
      .select(['ports.id', NETWORK_LABEL.as('network')])
      .where(
        'ports.id',
        'in',
        shown.map(({ id }) => id),
      ),
  );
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

/** For a row that a foreign key, or a look-up in the same snapshot, guarantees to exist. */
export async function certain<Row>(row: Promise<Row | undefined>): Promise<Row> {
  const found = await row;
  if (found === undefined) throw new Unanswerable('the database refers to a row that it does not have');
  return found;
}
