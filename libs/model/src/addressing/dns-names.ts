import { precompiled, sql, STRAIGHT_JOIN, type Session, type SqlList } from '@deuteron/platform/database';
import type { SqlBool } from 'kysely';
import { selectFrom } from '../query.js';

export interface NamedPort {
  readonly id: string;
  readonly project_id: string | null;
  readonly network_id: string;
  readonly dns_name: string;
  /** Whether it is in its network's project. */
  readonly is_owners: SqlBool;
}

/** A `dns_name` relative to the cloud's domain, which is given without its last dot. */
export function hostOf(dnsName: string, cloudDomain: string): string {
  const suffix = `.${cloudDomain}.`;
  return dnsName.endsWith(suffix) ? dnsName.slice(0, -suffix.length) : dnsName.replace(/\.$/, '');
}

export function labelOf(dnsName: string): string {
  return dnsName.replace(/\..*/, '');
}

/** `labelOf` a row of `portdnses`. */
export const STORED_LABEL = sql<string>`SUBSTRING_INDEX(portdnses.dns_name, '.', 1)`;

const NAMED_PORT = ['ports.id', 'ports.project_id', 'ports.network_id', 'portdnses.dns_name'] as const;

const labelledPorts = precompiled((networkIds: SqlList<string>, labels: SqlList<string>) =>
  selectFrom('deuteron_port_labels as labelled')
    .modifyFront(STRAIGHT_JOIN)
    .innerJoin('portdnses', 'portdnses.port_id', 'labelled.port_id')
    .innerJoin('ports', 'ports.id', 'labelled.port_id')
    .innerJoin('networks', 'networks.id', 'ports.network_id')
    .select(NAMED_PORT)
    .select((eb) => eb('ports.project_id', '=', eb.ref('networks.project_id')).as('is_owners'))
    .where('labelled.network_id', 'in', networkIds)
    .where('labelled.label', 'in', labels)
    .where('labelled.label', '=', STORED_LABEL)
    .orderBy('ports.standard_attr_id'),
);

const searchedPorts = precompiled((networkIds: SqlList<string>, labels: SqlList<string>) =>
  selectFrom('networks')
    .modifyFront(STRAIGHT_JOIN)
    .innerJoin('ports', 'ports.network_id', 'networks.id')
    .innerJoin('portdnses', 'portdnses.port_id', 'ports.id')
    .select(NAMED_PORT)
    .select((eb) => eb('ports.project_id', '=', eb.ref('networks.project_id')).as('is_owners'))
    .where('networks.id', 'in', networkIds)
    .where(STORED_LABEL, 'in', labels)
    .orderBy('ports.standard_attr_id'),
);

type FindNamedPorts = (
  session: Session,
  wanted: readonly Pick<NamedPort, 'network_id' | 'dns_name'>[],
) => Promise<NamedPort[]>;

function findingWith(query: typeof labelledPorts): FindNamedPorts {
  return async (session, wanted) => {
    if (wanted.length === 0) return [];
    const networkIds = new Set(wanted.map(({ network_id }) => network_id));
    const labels = new Set(wanted.map(({ dns_name }) => labelOf(dns_name)));
    return session.rows(query([...networkIds], [...labels]));
  };
}

/** The ports on these networks whose names start with the same label as one of these, oldest first. */
export const namedPortsOn = findingWith(labelledPorts);

/** As `namedPortsOn`, but from Neutron's tables alone, and so by reading all the ports of the networks. */
export const searchNamedPortsOn = findingWith(searchedPorts);
