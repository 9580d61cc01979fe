import { sql, STRAIGHT_JOIN, type Session } from '@deuteron/platform/database';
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

/** The ports on these networks whose names start with the same label as one of these, oldest first. */
export async function namedPortsOn(
  session: Session,
  wanted: readonly Pick<NamedPort, 'network_id' | 'dns_name'>[],
): Promise<NamedPort[]> {
  if (wanted.length === 0) return [];
  const networkIds = new Set(wanted.map(({ network_id }) => network_id));
  const labels = new Set(wanted.map(({ dns_name }) => dns_name.replace(/\..*/, '')));
  return session.rows(
    selectFrom('networks')
      .modifyFront(STRAIGHT_JOIN)
      .innerJoin('ports', 'ports.network_id', 'networks.id')
      .innerJoin('portdnses', 'portdnses.port_id', 'ports.id')
      .select(['ports.id', 'ports.project_id', 'network_id', 'dns_name'])
      .select((eb) => eb('ports.project_id', '=', eb.ref('networks.project_id')).as('is_owners'))
      .where('networks.id', 'in', [...networkIds])
      .where(sql`SUBSTRING_INDEX(dns_name, '.', 1)`, 'in', [...labels])
      .orderBy('ports.standard_attr_id'),
  );
}
