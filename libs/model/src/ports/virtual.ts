/** A port is virtual while it is not in use and other ports of its subnet, its parents, have its address as a pair. */
import { Cidr, toAddress } from '@deuteron/ip';
import {
  gathered,
  precompiled,
  scattered,
  sql,
  type Session,
  type Sql,
  type SqlList,
} from '@deuteron/platform/database';
import { selectFrom } from '../query.js';
import { isBound } from './bindings.js';
import { isNetworkDevice } from './device-owners.js';

export interface VirtualPortParent {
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

/** The server reads either the ports of the networks or all pairs, whichever are fewer, and then the ports' addresses. */
const pairsNaming = precompiled((networkIds: SqlList<string>, packedAddresses: Sql) =>
  selectFrom('ports as parent')
    .innerJoin('allowedaddresspairs as pair', 'pair.port_id', 'parent.id')
    .select(['parent.id', 'pair.ip_address'])
    .select((eb) =>
      eb
        .selectFrom('ipallocations')
        .select(gathered(sql`subnet_id`).as('ids'))
        .whereRef('ipallocations.port_id', '=', 'pair.port_id')
        .as('subnet_ids'),
    )
    .where('parent.network_id', 'in', networkIds)
    .where(sql<boolean>`INET6_ATON(SUBSTRING_INDEX(pair.ip_address, '/', 1)) IN (${packedAddresses})`)
    .orderBy('parent.id'),
);

export async function readParents(session: Session, ports: readonly AddressedPort[]): Promise<VirtualPortParent[]> {
  const addresses = ports.flatMap(({ id, fixed_ips }) => fixed_ips.map((fixed) => ({ ...fixed, id })));
  if (addresses.length === 0) return [];
  const networkIds = [...new Set(ports.map(({ network_id }) => network_id))];
  const packed = addresses.map(({ ip_address }) => sql`INET6_ATON(${ip_address})`);
  const rows = await session.rows(pairsNaming(networkIds, sql`${packed}`));
  const pairs = rows.flatMap((row) => scattered(row.subnet_ids).map((subnet_id) => ({ ...row, subnet_id })));
  const placeOf = ({ subnet_id, ip_address }: AddressedPort['fixed_ips'][number]) =>
    `${subnet_id} ${singleAddressOf(ip_address) ?? ''}`;
  const pairsAt = Map.groupBy(pairs, placeOf);
  return addresses.flatMap((address) =>
    [...new Set(pairsAt.get(placeOf(address))?.map(({ id }) => id))]
      .filter((parent_id) => parent_id !== address.id)
      .map((parent_id) => ({ virtual_port_id: address.id, ip_address: address.ip_address, parent_id })),
  );
}
