/**
 * A port is virtual while other ports of its subnet, its parents, list one of its addresses as an allowed pair. Upstream's
 * schema has no index on those addresses, so the search for parents is made only where there is a sign of one.
 */
import { Lookup, type LoadContext, type Observed } from '@deuteron/ovn/engine';
import { ExternalId, switchName } from '@deuteron/ovn/schema';
import { sql, type Session } from '@deuteron/platform/database';
import type { OwnPortState } from './load.js';

export interface ParentClaim {
  readonly virtual_port_id: string;
  readonly ip_address: string;
  readonly parent_id: string;
}

const portsByPairedAddress = new Lookup('Logical_Switch_Port', ({ addresses, port_security, external_ids }) => {
  const words = (entries: ReadonlySet<string>) => new Set([...entries].flatMap((entry) => entry.split(' ')));
  const paired = words(port_security).difference(words(addresses));
  return Array.from(paired, (address) => `${external_ids[ExternalId.networkName] ?? ''} ${address}`);
});

const virtualPortsByParent = new Lookup('Logical_Switch_Port', ({ options }) => options['virtual-parents']?.split(','));
const virtualPortsByName = new Lookup('Logical_Switch_Port', ({ name, type }) =>
  type === 'virtual' ? name : undefined,
);

/** A parent that is neither in Northbound nor among `ports` has its own key on the way, which brings its virtual ports back. */
export function mayBeVirtual(ports: readonly OwnPortState[], { observed, thorough }: LoadContext): string[] {
  const claimedHere = new Set(ports.flatMap(({ pairs }) => pairs.map(({ virtual_port_id }) => virtual_port_id)));
  const showsSigns = ({ id, network_id, fixed_ips }: OwnPortState) =>
    claimedHere.has(id) ||
    observed.find(virtualPortsByName, id).length > 0 ||
    fixed_ips.some(
      ({ ip_address }) => observed.find(portsByPairedAddress, `${switchName(network_id)} ${ip_address}`).length > 0,
    );
  return ports.filter((port) => thorough || showsSigns(port)).map(({ id }) => id);
}

/** Walks the pairs once, however many ports are asked about. */
export function loadParents(session: Session, portIds: readonly string[]): Promise<ParentClaim[]> {
  return session.rows(sql`
    SELECT DISTINCT STRAIGHT_JOIN claimed.port_id AS virtual_port_id, claimed.ip_address, pair.port_id AS parent_id
    FROM allowedaddresspairs pair
    JOIN ipallocations own FORCE INDEX (port_id) ON own.port_id = pair.port_id
    JOIN ipallocations claimed FORCE INDEX (PRIMARY) ON claimed.ip_address = pair.ip_address AND claimed.subnet_id = own.subnet_id
    WHERE claimed.port_id IN (${portIds}) AND claimed.port_id <> pair.port_id ORDER BY claimed.ip_address, pair.port_id`);
}

/** OVN gives a virtual port one address: the first that has parents. */
export function virtualOptionsOf(parents: readonly ParentClaim[]): Record<string, string> {
  const address = parents[0]?.ip_address ?? '';
  const ids = parents.filter(({ ip_address }) => ip_address === address).map(({ parent_id }) => parent_id);
  return { 'virtual-ip': address, 'virtual-parents': ids.join(',') };
}

/** The ports that this one is a parent of, in SQL or still in Northbound. */
export function virtualPortsOf(id: string, port: OwnPortState | undefined, observed: Observed): string[] {
  return [
    ...(port?.pairs.flatMap(({ virtual_port_id }) => virtual_port_id ?? []) ?? []),
    ...observed.find(virtualPortsByParent, id).map(({ name }) => name),
  ];
}
