import { withRange } from '@deuteron/core/addressing';
import { NetworkNotFound } from '@deuteron/core/networks';
import {
  ADMIN,
  childrenOf,
  cidr,
  either,
  grantedTo,
  ipVersion,
  Listing,
  replacing,
  SERVICE,
} from '@deuteron/core/resources';
import { Cidr, countAddresses } from '@deuteron/ip';
import { AllocationPoolRow, NetworkRbacRow, NetworkRow, selectFrom, SubnetRow } from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import {
  defineResource,
  HandlesResource,
  list,
  nullable,
  object,
  text,
  uuid,
  type Query,
  type ResourceHandler,
  type View,
} from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { WideInt, wideInt } from './wide-int.js';

const details = object({
  total_ips_in_subnet: wideInt(),
  total_ips_in_allocation_pool: wideInt(),
  used_ips_in_subnet: wideInt(),
  used_ips_in_allocation_pool: wideInt(),
});

const subnetAvailability = object({
  subnet_id: uuid(),
  subnet_name: nullable(text()),
  ip_version: ipVersion(),
  cidr: cidr(),
  total_ips: wideInt(),
  used_ips: wideInt(),
  ip_availability_details: details,
});

export const ipAvailabilities = defineResource({
  singular: 'network_ip_availability',
  plural: 'network_ip_availabilities',
  path: 'network-ip-availabilities',
  key: 'network_id',
  notFound: NetworkNotFound,
  attributes: {
    network_id: { type: uuid(), filter: true, sort: true },
    network_name: { type: nullable(text()), filter: true, sort: true },
    project_id: { type: nullable(text()), filter: true, sort: true },
    total_ips: { type: wideInt() },
    used_ips: { type: wideInt() },
    ip_availability_details: { type: details },
    subnet_ip_availability: { type: list(subnetAvailability) },
  },
  filters: { ip_version: { ...ipVersion(), reveals: 'subnet_ip_availability' } },
  rules: { get_network_ip_availability: replacing(ADMIN, either(ADMIN, SERVICE)) },
  readsAllProjects: (readable) => readable !== false,
});

type Availability = View<typeof ipAvailabilities>;

interface Tally {
  readonly subnet: SubnetRow;
  readonly block: Cidr;
  readonly inPools: bigint;
  readonly usage: { readonly used: number; readonly pooled: number };
}

const listing = new Listing({
  entity: NetworkRow,
  select: (networks, viewer) =>
    networks.select([
      't.id as network_id',
      't.name as network_name',
      grantedTo(viewer, NetworkRbacRow).as('network:shared'),
    ]),
  filters: {
    ip_version: (versions) =>
      sql`EXISTS (SELECT 1 FROM subnets WHERE network_id = t.id AND ip_version IN (${versions}))`,
  },
});

function figures(tallies: readonly Tally[]): Pick<Availability, 'total_ips' | 'used_ips' | 'ip_availability_details'> {
  const sum = (count: (tally: Tally) => bigint | number): WideInt =>
    new WideInt(tallies.reduce((total, tally) => total + BigInt(count(tally)), 0n));
  const used_ips = sum(({ usage }) => usage.used);
  return {
    total_ips: sum(({ inPools, block }) => inPools || block.size),
    used_ips,
    ip_availability_details: {
      total_ips_in_subnet: sum(({ block }) => (block.version === 4 && block.size > 2n ? block.size - 2n : block.size)),
      total_ips_in_allocation_pool: sum(({ inPools }) => inPools),
      used_ips_in_subnet: used_ips,
      used_ips_in_allocation_pool: sum(({ usage }) => usage.pooled),
    },
  };
}

async function tally(session: Session, subnets: readonly SubnetRow[]): Promise<Tally[]> {
  const ids = subnets.map(({ id }) => id);
  const { poolsOf, usages } = await allNamed({
    poolsOf: childrenOf(session, AllocationPoolRow, 'subnet_id', ids),
    usages: session.rows(
      selectFrom('ipallocations as held')
        .leftJoin('ipallocationpools as pool', (join) =>
          join
            .onRef('pool.subnet_id', '=', 'held.subnet_id')
            .on(sql<boolean>`INET6_ATON(ip_address) BETWEEN INET6_ATON(first_ip) AND INET6_ATON(last_ip)`),
        )
        .select(({ fn }) => [
          'held.subnet_id',
          fn.countAll<number>().as('used'),
          fn.count<number>('pool.id').as('pooled'),
        ])
        .where('held.subnet_id', 'in', ids)
        .groupBy('held.subnet_id'),
    ),
  });
  const usageOf = new Map(usages.map((usage) => [usage.subnet_id, usage]));
  return subnets.map((subnet) => ({
    subnet,
    block: Cidr.parse(subnet.cidr),
    inPools: countAddresses(poolsOf(subnet.id).map((pool) => withRange({ start: pool.first_ip, end: pool.last_ip }))),
    usage: usageOf.get(subnet.id) ?? { used: 0, pooled: 0 },
  }));
}

@HandlesResource()
@Injectable()
export class IpAvailabilities implements ResourceHandler<typeof ipAvailabilities> {
  readonly definition = ipAvailabilities;

  async read(session: Session, query: Query): Promise<Availability[]> {
    const networks = await listing.rows(session, query);
    const subnets = await session.find(SubnetRow, {
      network_id: networks.map(({ id }) => id),
      ip_version: query.filters.ip_version?.map(Number) ?? [4, 6],
    });
    const byNetwork = Map.groupBy(await tally(session, subnets), ({ subnet }) => subnet.network_id);
    return networks.map((network) => {
      const tallies = byNetwork.get(network.id) ?? [];
      const subnet_ip_availability = tallies.map((each) => ({
        subnet_id: each.subnet.id,
        subnet_name: each.subnet.name,
        ip_version: each.block.version,
        cidr: each.subnet.cidr,
        ...figures([each]),
      }));
      const facts = { 'network:project_id': network.project_id, 'network:shared': Boolean(network['network:shared']) };
      return { ...network, ...facts, ...figures(tallies), subnet_ip_availability };
    });
  }
}
