/** A port is virtual while it is not in use and other ports of its subnet, its parents, have its address as a pair. */
import { Cidr, toAddress } from '@deuteron/ip';
import { sql, type Session } from '@deuteron/platform/database';
import { isBound } from './bindings.js';
import { isNetworkDevice } from './device-owners.js';

export interface ParentClaim {
  readonly virtual_port_id: string;
  readonly ip_address: string;
  readonly parent_id: string;
}

interface AddressedPort {
  readonly id: string;
  readonly network_id: string;
  readonly fixed_ips: readonly { readonly subnet_id: string; readonly ip_address: string }[];
}

/** A host alone is no sign of use: older releases of Neutron stored the parent's host in a virtual port's binding. */
export function isInUse(port: { vif_type: string; device_owner: string }): boolean {
  return isBound(port.vif_type) || isNetworkDevice(port.device_owner);
}

/** The one address that a pair stands for, however it is spelt. Nothing for a wider block. */
export function singleAddressOf(pair: string): string | undefined {
  const block = Cidr.tryParse(pair);
  return block?.size === 1n ? toAddress(block.first, block.version) : undefined;
}

/** The server walks either the ports of their networks or the cloud's pairs, whichever are fewer, and that once. */
export async function readParents(session: Session, ports: readonly AddressedPort[]): Promise<ParentClaim[]> {
  const addresses = ports.flatMap(({ id, fixed_ips }) => fixed_ips.map((fixed) => ({ ...fixed, id })));
  if (addresses.length === 0) return [];
  const pairs = await session.rows<{ id: string; ip_address: string; subnet_id: string }>(sql`
    SELECT DISTINCT parent.id, pair.ip_address, own.subnet_id
    FROM ports parent JOIN allowedaddresspairs pair ON pair.port_id = parent.id
    STRAIGHT_JOIN ipallocations own FORCE INDEX (port_id) ON own.port_id = pair.port_id
    WHERE parent.network_id IN (${[...new Set(ports.map(({ network_id }) => network_id))]})
      AND INET6_ATON(SUBSTRING_INDEX(pair.ip_address, '/', 1))
        IN (${addresses.map(({ ip_address }) => sql`INET6_ATON(${ip_address})`)})
    ORDER BY parent.id`);
  const placeOf = ({ subnet_id, ip_address }: AddressedPort['fixed_ips'][number]) =>
    `${subnet_id} ${singleAddressOf(ip_address) ?? ''}`;
  const claimants = Map.groupBy(pairs, placeOf);
  return addresses.flatMap((address) =>
    [...new Set(claimants.get(placeOf(address))?.map(({ id }) => id))]
      .filter((parent_id) => parent_id !== address.id)
      .map((parent_id) => ({ virtual_port_id: address.id, ip_address: address.ip_address, parent_id })),
  );
}
