import { sql, type Session } from '@deuteron/platform/database';

export interface NamedPort {
  readonly id: string;
  readonly project_id: string | null;
  readonly network_id: string;
  readonly dns_name: string;
  /** Whether it is in its network's project. */
  readonly is_owners: number;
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
  return session.rows(sql`
    SELECT STRAIGHT_JOIN ports.id, ports.project_id, network_id, dns_name, ports.project_id = networks.project_id AS is_owners
    FROM networks JOIN ports ON network_id = networks.id JOIN portdnses ON port_id = ports.id
    WHERE networks.id IN (${[...networkIds]}) AND SUBSTRING_INDEX(dns_name, '.', 1) IN (${[...labels]})
    ORDER BY ports.standard_attr_id`);
}
