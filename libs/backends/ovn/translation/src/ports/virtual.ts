/**
 * Which ports are virtual. Upstream's schema has no index on the addresses of pairs, so the search for a port's parents is
 * made only where something suggests that it has one.
 */
import { hasKind, keyOf, Lookup, type LoadContext, type Observed } from '@deuteron/backends/ovn/engine';
import { isInUse, singleAddressOf, type VirtualPortParent } from '@deuteron/model';
import { ExternalId, switchName } from '@deuteron/ovn-schema';
import type { OwnPortState } from './load.js';

const portsByPairedAddress = new Lookup('Logical_Switch_Port', ({ addresses, port_security, external_ids }) => {
  const words = (entries: ReadonlySet<string>) => new Set([...entries].flatMap((entry) => entry.split(' ')));
  const paired = words(port_security).difference(words(addresses));
  const network = external_ids[ExternalId.networkName] ?? '';
  return [...paired].flatMap((word) => singleAddressOf(word) ?? []).map((address) => `${network} ${address}`);
});

const virtualPortsByParent = new Lookup('Logical_Switch_Port', ({ options }) => options['virtual-parents']?.split(','));
const virtualPortsByName = new Lookup('Logical_Switch_Port', ({ name, type }) =>
  type === 'virtual' ? name : undefined,
);

/** A parent that is neither in Northbound nor among `ports` has its own key queued, which translates its virtual ports again. */
export function mayBeVirtual(
  ports: readonly OwnPortState[],
  { observed, thorough, askedBy }: LoadContext,
): OwnPortState[] {
  const pairedInBatch = new Set(ports.flatMap(({ pairs }) => pairs.map(({ virtual_port_id }) => virtual_port_id)));
  const mayHaveParents = ({ id, network_id, fixed_ips }: OwnPortState) =>
    pairedInBatch.has(id) ||
    askedBy(keyOf('port', id)).some((key) => hasKind(key, 'port')) ||
    observed.find(virtualPortsByName, id).length > 0 ||
    fixed_ips.some(
      ({ ip_address }) =>
        observed.find(portsByPairedAddress, `${switchName(network_id)} ${singleAddressOf(ip_address) ?? ''}`).length >
        0,
    );
  return ports.filter((port) => !isInUse(port) && (thorough || mayHaveParents(port)));
}

/** OVN gives a virtual port one address: the first that has parents. */
export function virtualOptionsOf(parents: readonly VirtualPortParent[]): Record<string, string> {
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
