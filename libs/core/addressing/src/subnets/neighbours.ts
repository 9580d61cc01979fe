/** The rules between a subnet and the rest of its network. The network's revision is their guard. */
import { LEAST_MTU, NetworkMTUSubnetConflict, NetworkNotFound, SegmentNotFound } from '@deuteron/core/networks';
import { Cidr } from '@deuteron/ip';
import { Locks, NetworkRow, SegmentRow, SubnetRow } from '@deuteron/model';
import { sql, type Transaction } from '@deuteron/platform/database';
import { InvalidInput } from '@deuteron/platform/rest';
import { NetworkAddressScopeAffinityError } from '../subnet-pools/errors.js';
import {
  NetworkIdsDontMatch,
  NetworkSubnetPoolAffinityError,
  NoUpdateSubnetWhenMultipleSegmentsOnNetwork,
  SubnetCantAssociateToDynamicSegment,
  SubnetSegmentAssociationChangeNotAllowed,
  SubnetsNotAllAssociatedWithSegments,
} from './errors.js';
import { PREFIX_DELEGATION, type Subnet } from './subnet.resource.js';

/** The service type of a subnet that is routed to a whole network, and so is on none of its segments. */
export const ROUTED_SERVICE = 'network:routed';

export interface Neighbour extends SubnetRow {
  address_scope_id: string | null;
  routed: number;
}

export interface Neighbourhood {
  readonly network: NetworkRow;
  readonly subnets: readonly Neighbour[];
}

export async function claimNeighbourhood(tx: Transaction, networkId: string): Promise<Neighbourhood> {
  const [, network, subnets] = await Promise.all([
    tx.lock(Locks.revise(NetworkRow, [networkId])),
    tx.findOne(NetworkRow, { id: networkId }),
    tx.rows<Neighbour>(sql`
      SELECT s.*, pool.address_scope_id,
        EXISTS (SELECT 1 FROM subnet_service_types WHERE subnet_id = s.id AND service_type = ${ROUTED_SERVICE}) AS routed
      FROM subnets s LEFT JOIN subnetpools pool ON pool.id = s.subnetpool_id WHERE s.network_id = ${networkId}`),
  ]);
  if (!network) throw new NetworkNotFound(networkId);
  return { network, subnets };
}

export function checkRoom({ network, subnets }: Neighbourhood, block: Cidr): void {
  if (network.mtu < LEAST_MTU[block.version]) throw new NetworkMTUSubnetConflict(network.id, LEAST_MTU[block.version]);
  // Subnets that await a delegated prefix all have the same placeholder.
  const other = subnets.find(
    (each) => each.subnetpool_id !== PREFIX_DELEGATION && block.overlaps(Cidr.parse(each.cidr)),
  );
  if (other) {
    throw new InvalidInput(
      `Invalid input for cidr: ${block.toString()} overlaps with another subnet of the network, ${other.id} (${other.cidr}).`,
    );
  }
}

export function checkAffinity(
  { subnets }: Neighbourhood,
  { ip_version, subnetpool_id, address_scope_id }: Pick<Neighbour, 'ip_version' | 'subnetpool_id' | 'address_scope_id'>,
): void {
  const kin = subnets.filter((subnet) => subnet.ip_version === ip_version);
  const scopeId = kin.find((subnet) => subnet.address_scope_id !== null)?.address_scope_id;
  if (scopeId && subnetpool_id !== null) {
    if (address_scope_id !== scopeId) throw new NetworkAddressScopeAffinityError(ip_version);
  } else if (kin.some((subnet) => subnet.subnetpool_id !== subnetpool_id)) {
    throw new NetworkSubnetPoolAffinityError(ip_version);
  }
}

export async function checkSegment(tx: Transaction, networkId: string, id: string | null): Promise<void> {
  if (id === null) return;
  const segment = await tx.findOne(SegmentRow, { id });
  if (!segment) throw new SegmentNotFound(id);
  if (segment.network_id !== networkId) throw new NetworkIdsDontMatch(id, networkId);
  if (segment.is_dynamic) throw new SubnetCantAssociateToDynamicSegment(id);
}

export function checkAllOrNoneOnSegments({ network, subnets }: Neighbourhood, segmentId: string | null): void {
  if (subnets.some(({ routed, segment_id }) => !routed && (segment_id === null) !== (segmentId === null)))
    throw new SubnetsNotAllAssociatedWithSegments(network.id);
}

/** An existing network becomes a routed one only while it has one subnet and one segment. */
export async function checkMoveToSegment(
  tx: Transaction,
  { network, subnets }: Neighbourhood,
  subnet: Subnet,
  segmentId: string | null,
): Promise<void> {
  if (subnets.filter(({ routed }) => !routed).length > 1) throw new SubnetsNotAllAssociatedWithSegments(network.id);
  if (subnet.segment_id !== null) throw new SubnetSegmentAssociationChangeNotAllowed(subnet.id);
  if ((await tx.count(SegmentRow, { network_id: network.id })) > 1)
    throw new NoUpdateSubnetWhenMultipleSegmentsOnNetwork(network.id);
  await checkSegment(tx, network.id, segmentId);
}
