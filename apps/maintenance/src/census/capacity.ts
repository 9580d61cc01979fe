import { countAddresses as sizeOf, mergeRanges } from '@deuteron/ip';
import {
  addedRanges,
  locateIds,
  MAX_SEGMENT_ID,
  selectFrom,
  selectNoFrom,
  sharedRanges,
  type IdRange,
  type NumberedType,
} from '@deuteron/model';
import { anyOf, sql, type Session } from '@deuteron/platform/database';
import type { Sample } from './sample.js';

/** Keeps the number of series bounded in a cloud with a great many shared networks. */
const MOST_NETWORKS = 100;

function freeAndUsed(labels: Sample['labels'], size: number, used: number): Sample[] {
  return [
    { labels: { ...labels, state: 'free' }, value: size - used },
    { labels: { ...labels, state: 'used' }, value: used },
  ];
}

/** The IPv4 pools that every project draws on, fullest first. Each segment of a routed network runs out by itself. */
export async function countAddresses(session: Session): Promise<Sample[]> {
  const common = selectFrom('externalnetworks')
    .select('network_id as id')
    .union(
      selectFrom('networkrbacs')
        .select('object_id as id')
        .where('target_project', '=', '*')
        .where('action', '=', 'access_as_shared'),
    );
  const pools = selectFrom(common.as('common'))
    .innerJoin('networks', 'networks.id', 'common.id')
    .innerJoin('subnets', 'subnets.network_id', 'common.id')
    .innerJoin('ipallocationpools as pool', 'pool.subnet_id', 'subnets.id')
    .where('ip_version', '=', 4)
    .select([
      'networks.id as network_id',
      sql<string>`IFNULL(networks.name, '')`.as('network'),
      sql<string>`IFNULL(subnets.segment_id, '')`.as('segment_id'),
      sql<number>`INET_ATON(last_ip) - INET_ATON(first_ip) + 1`.as('size'),
      sql<number>`(SELECT COUNT(*) FROM ipallocations held WHERE held.subnet_id = subnets.id
        AND INET_ATON(ip_address) BETWEEN INET_ATON(first_ip) AND INET_ATON(last_ip))`.as('used'),
    ]);
  const rows = await session.rows(
    selectFrom(pools.as('pools'))
      .select((eb) => [
        'network_id',
        'network',
        'segment_id',
        eb.fn.sum('size').as('size'),
        eb.fn.sum('used').as('used'),
      ])
      .groupBy(['network_id', 'segment_id'])
      .orderBy(sql`SUM(pools.used) / SUM(pools.size)`, 'desc')
      .orderBy('network_id')
      .limit(MOST_NETWORKS),
  );
  return rows.flatMap(({ size, used, ...labels }) => freeAndUsed(labels, Number(size), Number(used)));
}

/** The ids that every project draws on. Ranges may overlap, and an id outside them all is neither free nor used. */
export async function countSegmentIds(session: Session, configured: readonly IdRange[]): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (const network_type of Object.keys(MAX_SEGMENT_ID) as NumberedType[]) {
    const ranges = sharedRanges(
      configured.filter((range) => range.network_type === network_type),
      await addedRanges(session, network_type),
    );
    for (const [physical_network, ofSpace] of Map.groupBy(ranges, (range) => range.physical_network)) {
      const spans = mergeRanges(
        ofSpace.map(({ minimum, maximum }) => ({ first: BigInt(minimum), last: BigInt(maximum) })),
      );
      const { table, column, within } = locateIds({ network_type, physical_network });
      const inSpans = anyOf(spans.map(({ first, last }) => sql`${column} BETWEEN ${first} AND ${last}`));
      const used = sql<number>`(SELECT COUNT(*) FROM ${table} WHERE ${within} AND allocated AND ${inSpans})`;
      const taken = await session.row(selectNoFrom(used.as('used')));
      const labels = { network_type, physical_network: physical_network ?? '' };
      samples.push(...freeAndUsed(labels, Number(sizeOf(spans)), taken?.used ?? 0));
    }
  }
  return samples;
}
