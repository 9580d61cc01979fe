/** The rules between a subnet and the rest of its network. They hold while the network is locked. */
import { LEAST_MTU, NetworkMTUSubnetConflict, NetworkNotFound, SegmentNotFound } from '@deuteron/core/networks';
import { Cidr } from '@deuteron/ip';
import { Locks, NetworkRow, SegmentRow, selectFrom } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { InvalidInput } from '@deuteron/platform/rest';
import type { InferResult } from 'kysely';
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

function subnetsOf(networkId: string) {
  return selectFrom('subnets')
    .leftJoin('subnetpools as pool', 'pool.id', 'subnets.subnetpool_id')
    .selectAll('subnets')
    .select((eb) => [
      'pool.address_scope_id',
      eb
        .exists(
          eb
            .selectFrom('subnet_service_types')
            .select('subnet_id')
            .whereRef('subnet_id', '=', 'subnets.id')
            .where('service_type', '=', ROUTED_SERVICE),
        )
        .as('routed'),
    ])
    .where('subnets.network_id', '=', networkId);
}

type NetworkSubnet = InferResult<ReturnType<typeof subnetsOf>>[number];

export interface LockedNetwork {
  readonly network: NetworkRow;
  readonly subnets: readonly NetworkSubnet[];
}

export async function lockNetwork(tx: Transaction, networkId: string): Promise<LockedNetwork> {
  const { network, subnets } = await tx.lock(Locks.revise(NetworkRow, [networkId]), () => ({
    network: tx.findOne(NetworkRow, { id: networkId }),
    subnets: tx.rows(subnetsOf(networkId)),
  }));
  if (!network) throw new NetworkNotFound(networkId);
  return { network, subnets };
}

export function checkFitsNetwork({ network, subnets }: LockedNetwork, block: Cidr): void {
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
  { subnets }: LockedNetwork,
  {
    ip_version,
    subnetpool_id,
    address_scope_id,
  }: Pick<NetworkSubnet, 'ip_version' | 'subnetpool_id' | 'address_scope_id'>,
): void {
  const sameVersion = subnets.filter((subnet) => subnet.ip_version === ip_version);
  const scopeId = sameVersion.find((subnet) => subnet.address_scope_id !== null)?.address_scope_id;
  if (scopeId && subnetpool_id !== null) {
    if (address_scope_id !== scopeId) throw new NetworkAddressScopeAffinityError(ip_version);
  } else if (sameVersion.some((subnet) => subnet.subnetpool_id !== subnetpool_id)) {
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

export function checkAllOrNoneOnSegments({ network, subnets }: LockedNetwork, segmentId: string | null): void {
  if (subnets.some(({ routed, segment_id }) => !routed && (segment_id === null) !== (segmentId === null)))
    throw new SubnetsNotAllAssociatedWithSegments(network.id);
}

/** An existing network becomes a routed one only while it has one subnet and one segment. */
export async function checkMoveToSegment(
  tx: Transaction,
  { network, subnets }: LockedNetwork,
  subnet: Subnet,
  segmentId: string | null,
): Promise<void> {
  if (subnets.filter(({ routed }) => !routed).length > 1) throw new SubnetsNotAllAssociatedWithSegments(network.id);
  if (subnet.segment_id !== null) throw new SubnetSegmentAssociationChangeNotAllowed(subnet.id);
  if ((await tx.count(SegmentRow, { network_id: network.id })) > 1)
    throw new NoUpdateSubnetWhenMultipleSegmentsOnNetwork(network.id);
  await checkSegment(tx, network.id, segmentId);
}
