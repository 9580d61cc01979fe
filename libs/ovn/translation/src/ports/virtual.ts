/**
 * A port is virtual while other ports of its subnet, its parents, list one of its addresses as an allowed pair. Upstream's
 * schema has no index on those addresses, so the search for parents is made only where there is a sign of one.
 */
import { keyOf, Lookup, parseKey, type LoadContext, type Observed } from '@deuteron/ovn/engine';
import { ExternalId, switchName } from '@deuteron/ovn/schema';
import { sql, type Session } from '@deuteron/platform/database';
import { childrenBy } from '../common.js';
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
export function mayBeVirtual(
  ports: readonly OwnPortState[],
  { observed, thorough, askedBy }: LoadContext,
): OwnPortState[] {
  const claimedHere = new Set(ports.flatMap(({ pairs }) => pairs.map(({ virtual_port_id }) => virtual_port_id)));
  const showsSigns = ({ id, network_id, fixed_ips }: OwnPortState) =>
    claimedHere.has(id) ||
    askedBy(keyOf('port', id)).some((key) => parseKey(key).kind === 'port') ||
    observed.find(virtualPortsByName, id).length > 0 ||
    fixed_ips.some(
      ({ ip_address }) => observed.find(portsByPairedAddress, `${switchName(network_id)} ${ip_address}`).length > 0,
    );
  return ports.filter((port) => thorough || showsSigns(port));
}

/** The server walks either the ports of their networks or the cloud's pairs, whichever are fewer, and that once. */
export async function loadParents(session: Session, ports: readonly OwnPortState[]): Promise<ParentClaim[]> {
  const addresses = ports.flatMap(({ id, fixed_ips }) => fixed_ips.map((fixed) => ({ id, ...fixed })));
  if (addresses.length === 0) return [];
  const pairs = await session.rows<{ id: string; ip_address: string; subnet_id: string }>(sql`
    SELECT DISTINCT parent.id, pair.ip_address, own.subnet_id
    FROM ports parent JOIN allowedaddresspairs pair ON pair.port_id = parent.id
    STRAIGHT_JOIN ipallocations own FORCE INDEX (port_id) ON own.port_id = pair.port_id
    WHERE parent.network_id IN (${[...new Set(ports.map(({ network_id }) => network_id))]})
      AND pair.ip_address IN (${addresses.map(({ ip_address }) => ip_address)}) ORDER BY parent.id`);
  const claimants = childrenBy(pairs, ({ subnet_id, ip_address }) => `${subnet_id} ${ip_address.toLowerCase()}`);
  return addresses.flatMap(({ id, subnet_id, ip_address }) =>
    claimants(`${subnet_id} ${ip_address.toLowerCase()}`)
      .filter((parent) => parent.id !== id)
      .map((parent) => ({ virtual_port_id: id, ip_address, parent_id: parent.id })),
  );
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
