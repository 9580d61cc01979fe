import { Cidr, sortRanges, toNumber, type AddressRange } from '@deuteron/ip';
import { IpamSubnetRow, selectFrom, type SubnetRow } from '@deuteron/model';
import {
  gathered,
  LostRace,
  precompiled,
  scattered,
  sql,
  type Session,
  type SqlList,
} from '@deuteron/platform/database';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { AddressSpace } from './types.js';

type Modes = Partial<Pick<SubnetRow, 'ipv6_ra_mode' | 'ipv6_address_mode'>>;

const subnetsOfNetworks = precompiled((networkIds: SqlList<string>, hosts: SqlList<string>) =>
  selectFrom('subnets as s')
    .select([
      's.id',
      's.network_id',
      's.cidr',
      's.enable_dhcp',
      's.segment_id',
      's.ipv6_ra_mode',
      's.ipv6_address_mode',
    ])
    .select((eb) => [
      eb.selectFrom('ipamsubnets').select('ipamsubnets.id').whereRef('ipamsubnets.id', '=', 's.id').as('ipam_id'),
      eb
        .selectFrom('ipallocationpools')
        .select(sql<string>`GROUP_CONCAT('["', first_ip, '","', last_ip, '"]')`.as('pools'))
        .whereRef('subnet_id', '=', 's.id')
        .as('pools'),
      eb
        .selectFrom('subnet_service_types')
        .select(gathered(sql`service_type`).as('types'))
        .whereRef('subnet_id', '=', 's.id')
        .as('service_types'),
      eb
        .selectFrom('segmenthostmappings as mapping')
        .select(gathered(sql`LOWER(host)`).as('hosts'))
        .whereRef('mapping.segment_id', '=', 's.segment_id')
        .where('host', 'in', hosts)
        .as('hosts'),
    ])
    .where('s.network_id', 'in', networkIds)
    .orderBy('s.standard_attr_id'),
);

/** Whether hosts on the subnet derive their address from their MAC. */
export function isAutomatic({ ipv6_ra_mode, ipv6_address_mode }: Modes): boolean {
  return [ipv6_ra_mode, ipv6_address_mode].some((mode) => mode === 'slaac' || mode === 'dhcpv6-stateless');
}

function poolsIn(pairs: string | null): AddressRange[] {
  return sortRanges(
    (JSON.parse(`[${pairs ?? ''}]`) as [string, string][]).map(([first, last]) => ({
      first: toNumber(first),
      last: toNumber(last),
    })),
  );
}

/** Reads subnets for allocation. */
@Injectable()
export class AddressSpaces {
  readonly #adopted = new LRUCache<string, string>({ max: 50_000 });

  /** Each network's subnets, oldest first, in one query. */
  async of(
    session: Session,
    networkIds: readonly string[],
    hosts: readonly string[],
  ): Promise<(networkId: string) => AddressSpace[]> {
    const rows = await session.rows(subnetsOfNetworks(networkIds, hosts));
    const adoptedId = await this.adoptedIds(
      session,
      rows.filter(({ ipam_id }) => ipam_id === null).map(({ id }) => id),
    );
    const spaces = new Map(networkIds.map((id): [string, AddressSpace[]] => [id, []]));
    for (const row of rows) {
      spaces.get(row.network_id)?.push({
        id: row.id,
        ipamId: row.ipam_id ?? adoptedId(row.id),
        cidr: Cidr.parse(row.cidr),
        pools: poolsIn(row.pools),
        automatic: isAutomatic(row),
        dhcp: row.enable_dhcp === true,
        serviceTypes: scattered(row.service_types),
        segmentId: row.segment_id,
        hosts: scattered(row.hosts),
      });
    }
    return (networkId) => spaces.get(networkId) ?? [];
  }

  /** A subnet's key in the `ipam*` tables. */
  async ipamId(session: Session, subnetId: string): Promise<string> {
    if (await session.findOne(IpamSubnetRow, { id: subnetId })) return subnetId;
    return (await this.adoptedIds(session, [subnetId]))(subnetId);
  }

  /**
   * `ipamsubnets` has no index on the subnet's id, so ours use that id as their key. A subnet that Neutron made has a
   * random key, which takes a scan to find and never changes.
   */
  async adoptedIds(session: Session, subnetIds: readonly string[]): Promise<(subnetId: string) => string> {
    const unknown = subnetIds.filter((id) => !this.#adopted.has(id));
    for (const { id, neutron_subnet_id } of await session.find(IpamSubnetRow, { neutron_subnet_id: unknown }))
      if (neutron_subnet_id !== null) this.#adopted.set(neutron_subnet_id, id);
    return (subnetId) => {
      const ipamId = this.#adopted.get(subnetId);
      if (ipamId === undefined) throw new LostRace(`subnet ${subnetId} has no row in ipamsubnets`);
      return ipamId;
    };
  }
}
