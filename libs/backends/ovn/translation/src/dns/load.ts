import type { LoadContext } from '@deuteron/backends/ovn/engine';
import {
  DeviceOwner,
  hostOf,
  namedPortsOn,
  searchNamedPortsOn,
  selectFrom,
  type Flag,
  type NamedPort,
} from '@deuteron/model';
import { precompiled, STRAIGHT_JOIN, type Session, type Sql } from '@deuteron/platform/database';
import { CloudOptions } from '../options.js';
import { isReverse, type NamedAddress } from './records.js';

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

/**
 * Every server on the network gets these answers. So a port of another project than the network's has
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
  // No port may answer for another's address.
  return { id, network_id, address, fqdn, names: names.filter((name) => !isReverse(name)) };
}

/** A name is the network's owner's if it uses it, and otherwise belongs to the project of the oldest port that has it. */
function takenAmong(namesakes: readonly NamedPort[], cloudDomain: string): (foreignPort: StoredName) => boolean {
  const hostOn = ({ network_id, dns_name }: NamedPort): string => `${network_id} ${hostOf(dns_name, cloudDomain)}`;
  const owners = new Set(namesakes.filter(({ is_owners }) => is_owners).map(hostOn));
  const sharing = Map.groupBy(namesakes, hostOn);
  return (port) => {
    const wanted = [hostOn(port), ...namesOf(port, cloudDomain).names.map((name) => `${port.network_id} ${name}`)];
    const [oldest = port] = sharing.get(hostOn(port)) ?? [];
    return wanted.some((name) => owners.has(name)) || oldest.project_id !== port.project_id;
  };
}

const namesQuery = precompiled((condition: Sql<boolean>) =>
  selectFrom('ipallocations')
    .modifyFront(STRAIGHT_JOIN)
    .innerJoin('portdnses as dns', 'dns.port_id', 'ipallocations.port_id')
    .innerJoin('ports', 'ports.id', 'ipallocations.port_id')
    .innerJoin('networks', 'networks.id', 'ipallocations.network_id')
    .leftJoin('networkdnsdomains as network', 'network.network_id', 'ipallocations.network_id')
    .select((eb) => [
      'ports.id',
      'ports.project_id',
      'ipallocations.network_id',
      'ipallocations.ip_address as address',
      'dns.dns_name',
      'dns.dns_domain as own_domain',
      'dns.current_dns_domain as published_domain',
      'network.dns_domain as network_domain',
      eb('ports.project_id', '=', eb.ref('networks.project_id')).$castTo<Flag>().as('is_owners'),
    ])
    .where(condition)
    .where('dns.dns_name', '<>', '')
    .where('ports.device_id', '<>', '')
    .where('ports.device_owner', '<>', DeviceOwner.floatingIp),
);

/** The addresses, among the rows of `ipallocations` that match, whose port has a name and belongs to a device. */
export async function loadNames(
  session: Session,
  { config, thorough }: LoadContext,
  condition: Sql<boolean>,
): Promise<PortName[]> {
  const cloudDomain = undotted(config.get(CloudOptions).dns_domain).toLowerCase();
  if (cloudDomain === '' || cloudDomain === 'openstacklocal') return [];
  const rows = await session.rows(namesQuery(condition));
  const foreignPorts = rows.filter(({ is_owners }) => !is_owners);
  // A comparison also runs on a cloud that Neutron serves, whose ports have no labels.
  const findNamesakes = thorough ? searchNamedPortsOn : namedPortsOn;
  const isTaken = takenAmong(await findNamesakes(session, foreignPorts), cloudDomain);
  return rows.filter((row) => row.is_owners || !isTaken(row)).map((row) => namesOf(row, cloudDomain));
}
