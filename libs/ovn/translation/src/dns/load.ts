import { DeviceOwner } from '@deuteron/model';
import { sql, type Session, type Sql } from '@deuteron/platform/database';
import type { Config } from '@deuteron/platform/runtime';
import { CloudOptions } from '../options.js';
import type { NamedAddress } from './records.js';

export interface PortName extends NamedAddress {
  /** The port's. */
  readonly id: string;
  readonly network_id: string;
}

interface StoredName extends Pick<PortName, 'id' | 'network_id' | 'address'> {
  readonly dns_name: string;
  readonly published_domain: string;
  readonly network_domain: string | null;
}

const undotted = (name: string): string => name.replace(/\.$/, '');

/** A lookup of a name under these is reverse, and no port may answer for another's address. */
const isReverse = (name: string): boolean => name.endsWith('.in-addr.arpa') || name.endsWith('.ip6.arpa');

function namesOf({ dns_name, published_domain, network_domain, ...port }: StoredName, cloudDomain: string): PortName {
  const host = dns_name.endsWith('.') ? undotted(dns_name.replace(`.${cloudDomain}.`, '.')) : dns_name;
  const fqdn = undotted(dns_name.endsWith('.') ? dns_name : `${host}.${published_domain || cloudDomain}`);
  const names = [host, fqdn, ...(network_domain ? [`${host}.${undotted(network_domain)}`] : [])];
  return { ...port, fqdn, names: names.filter((name) => !isReverse(name)) };
}

/** The addresses, among the `ip` rows that match, whose port has a name and belongs to a device. */
export async function loadNames(session: Session, config: Config, condition: Sql): Promise<PortName[]> {
  const cloudDomain = undotted(config.get(CloudOptions).dns_domain).toLowerCase();
  if (cloudDomain === '' || cloudDomain === 'openstacklocal') return [];
  const rows = await session.rows<StoredName>(sql`
    SELECT STRAIGHT_JOIN ip.port_id AS id, ip.network_id, ip.ip_address AS address, dns.dns_name,
      dns.current_dns_domain AS published_domain, network.dns_domain AS network_domain
    FROM ipallocations ip JOIN portdnses dns ON dns.port_id = ip.port_id JOIN ports ON ports.id = ip.port_id
    LEFT JOIN networkdnsdomains network ON network.network_id = ip.network_id
    WHERE ${condition} AND dns.dns_name <> '' AND device_id <> '' AND device_owner <> ${DeviceOwner.floatingIp}`);
  return rows.map((row) => namesOf(row, cloudDomain));
}
