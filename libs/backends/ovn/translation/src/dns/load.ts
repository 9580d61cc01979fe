import { DeviceOwner, hostOf, namedPortsOn, type NamedPort } from '@deuteron/model';
import { sql, type Session, type Sql } from '@deuteron/platform/database';
import type { Config } from '@deuteron/platform/runtime';
import { childrenBy } from '../common.js';
import { CloudOptions } from '../options.js';
import type { NamedAddress } from './records.js';

export interface PortName extends NamedAddress {
  /** The port's. */
  readonly id: string;
  readonly network_id: string;
}

interface StoredName extends NamedPort, Pick<PortName, 'address'> {
  readonly own_domain: string;
  readonly published_domain: string;
  readonly network_domain: string | null;
}

const undotted = (name: string): string => name.replace(/\.$/, '');

/** A lookup of a name under these is reverse, and no port may answer for another's address. */
const isReverse = (name: string): boolean => name.endsWith('.in-addr.arpa') || name.endsWith('.ip6.arpa');

/**
 * Every server on the network gets these answers. So a guest, which is a port of another project than the network's, has
 * no names outside the domains that the operator and the network's owner chose.
 */
function namesOf(port: StoredName, cloudDomain: string): PortName {
  const { id, network_id, address, dns_name, own_domain, published_domain, network_domain, is_owners } = port;
  const host = hostOf(dns_name, cloudDomain);
  const domain = ((is_owners || own_domain === '' || own_domain === network_domain) && published_domain) || cloudDomain;
  const fqdn = undotted(dns_name.endsWith('.') ? dns_name : `${host}.${domain}`);
  const names = [
    ...(is_owners || !host.includes('.') ? [host] : []),
    fqdn,
    ...(network_domain ? [`${host}.${undotted(network_domain)}`] : []),
  ];
  return { id, network_id, address, fqdn, names: names.filter((name) => !isReverse(name)) };
}

/** A name is the network's owner's if it uses it, and otherwise belongs to the project of the oldest port that has it. */
function isTaken(guest: StoredName, others: readonly NamedPort[], cloudDomain: string): boolean {
  const host = hostOf(guest.dns_name, cloudDomain);
  const wanted = [host, ...namesOf(guest, cloudDomain).names];
  const hostOfOther = ({ dns_name }: NamedPort): string => hostOf(dns_name, cloudDomain);
  if (others.some((other) => other.is_owners && wanted.includes(hostOfOther(other)))) return true;
  return others.find((other) => hostOfOther(other) === host)?.project_id !== guest.project_id;
}

const labelOn = ({ network_id, dns_name }: NamedPort): string => `${network_id} ${dns_name.replace(/\..*/, '')}`;

/** The addresses, among the `ip` rows that match, whose port has a name and belongs to a device. */
export async function loadNames(session: Session, config: Config, condition: Sql): Promise<PortName[]> {
  const cloudDomain = undotted(config.get(CloudOptions).dns_domain).toLowerCase();
  if (cloudDomain === '' || cloudDomain === 'openstacklocal') return [];
  const rows = await session.rows<StoredName>(sql`
    SELECT STRAIGHT_JOIN ip.port_id AS id, ip.network_id, ip.ip_address AS address, dns.dns_name,
      dns.current_dns_domain AS published_domain, network.dns_domain AS network_domain, dns.dns_domain AS own_domain,
      ports.project_id, ports.project_id = networks.project_id AS is_owners
    FROM ipallocations ip JOIN portdnses dns ON dns.port_id = ip.port_id JOIN ports ON ports.id = ip.port_id
    JOIN networks ON networks.id = ip.network_id
    LEFT JOIN networkdnsdomains network ON network.network_id = ip.network_id
    WHERE ${condition} AND dns.dns_name <> '' AND device_id <> '' AND device_owner <> ${DeviceOwner.floatingIp}`);
  const guests = rows.filter(({ is_owners }) => !is_owners);
  const similarTo = childrenBy(await namedPortsOn(session, guests), labelOn);
  return rows
    .filter((row) => row.is_owners || !isTaken(row, similarTo(labelOn(row)), cloudDomain))
    .map((row) => namesOf(row, cloudDomain));
}
