import { Cidr } from '@deuteron/ip';
import { HeldAddressRow, selectFrom } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { LiveAddress } from './row-use.js';

const subnets = selectFrom('ipamsubnets')
  .innerJoin('subnets', 'subnets.id', 'neutron_subnet_id')
  .leftJoin('externalnetworks as external', 'external.network_id', 'subnets.network_id')
  .select(['ipamsubnets.id', 'subnets.network_id', 'cidr', 'external.network_id as external_id']);

/** Keeps exactly these addresses from being handed out. One on a subnet that SQL lacks needs no row. */
export async function holdAddresses(tx: Transaction, addresses: readonly LiveAddress[]): Promise<void> {
  const all = addresses.length > 0 ? await tx.rows(subnets) : [];
  const byNetwork = Map.groupBy(all, ({ network_id }) => network_id);
  const external = all.filter(({ external_id }) => external_id !== null);
  const rows = addresses.flatMap(({ network_id, ip_address }) =>
    (network_id === undefined ? external : (byNetwork.get(network_id) ?? []))
      .filter(({ cidr }) => Cidr.parse(cidr).has(ip_address))
      .map(({ id }) => ({ ipam_subnet_id: id, ip_address })),
  );
  await tx.delete(HeldAddressRow, {});
  await tx.upsert(HeldAddressRow, rows);
}
