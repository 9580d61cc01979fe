import { randomUUID } from 'node:crypto';
import {
  AllocationPoolRow,
  IpamPoolRow,
  NameserverRow,
  SubnetDnsPublicationRow,
  SubnetRouteRow,
  SubnetServiceTypeRow,
} from '@deuteron/model';
import type { Entity, NewRow, Transaction, Where } from '@deuteron/platform/database';
import type { SubnetPatch } from './subnet.resource.js';

export interface DetailsKey {
  readonly subnet_id: string;
  readonly ipam_subnet_id: string;
  /** Set for a subnet that has no rows to replace yet. */
  readonly fresh?: true;
}

/** Stores, in one round trip, those of a subnet's lists that `details` defines. */
export function storeDetails(tx: Transaction, key: DetailsKey, details: SubnetPatch): Promise<unknown> {
  const { subnet_id, ipam_subnet_id, fresh } = key;
  const { allocation_pools, dns_nameservers, host_routes, service_types, dns_publish_fixed_ip } = details;
  const replace = <Row>(entity: Entity<Row>, owner: Where<Row>, rows: NewRow<Row>[] | undefined): unknown =>
    rows && (fresh ? tx.insert(entity, rows) : tx.replace(entity, owner, rows));
  const pools = allocation_pools?.map(({ start, end }) => ({
    ...key,
    id: randomUUID(),
    first_ip: start,
    last_ip: end,
  }));
  const published = dns_publish_fixed_ip ? [{ subnet_id, dns_publish_fixed_ip }] : [];
  return Promise.all([
    replace(AllocationPoolRow, { subnet_id }, pools),
    replace(IpamPoolRow, { ipam_subnet_id }, pools),
    replace(
      NameserverRow,
      { subnet_id },
      dns_nameservers?.map((address, order) => ({ subnet_id, address, order })),
    ),
    replace(
      SubnetRouteRow,
      { subnet_id },
      host_routes?.map((route) => ({ subnet_id, ...route })),
    ),
    service_types && (fresh ?? tx.delete(SubnetServiceTypeRow, { subnet_id })),
    // The table ignores case and accents, so two types may be one row. This is sent after the delete above.
    tx.upsert(SubnetServiceTypeRow, service_types?.map((service_type) => ({ subnet_id, service_type })) ?? []),
    replace(SubnetDnsPublicationRow, { subnet_id }, dns_publish_fixed_ip === undefined ? undefined : published),
  ]);
}
