import { countAddresses as sizeOf, mergeRanges } from '@deuteron/ip';
import { addedRanges, locateIds, MAX_SEGMENT_ID, sharedRanges, type IdRange, type NumberedType } from '@deuteron/model';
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
  const rows = await session.rows<{
    network_id: string;
    network: string;
    segment_id: string;
    size: string;
    used: string;
  }>(sql`
    SELECT network_id, network, segment_id, SUM(size) AS size, SUM(used) AS used FROM (
      SELECT networks.id AS network_id, IFNULL(networks.name, '') AS network, IFNULL(subnets.segment_id, '') AS segment_id,
        INET_ATON(last_ip) - INET_ATON(first_ip) + 1 AS size,
        (SELECT COUNT(*) FROM ipallocations held WHERE held.subnet_id = subnets.id
          AND INET_ATON(ip_address) BETWEEN INET_ATON(first_ip) AND INET_ATON(last_ip)) AS used
      FROM (
        SELECT network_id AS id FROM externalnetworks
        UNION SELECT object_id FROM networkrbacs WHERE target_project = '*' AND action = 'access_as_shared'
      ) common
        JOIN networks ON networks.id = common.id
        JOIN subnets ON subnets.network_id = common.id AND ip_version = 4
        JOIN ipallocationpools pool ON pool.subnet_id = subnets.id
    ) pools
    GROUP BY network_id, segment_id ORDER BY SUM(used) / SUM(size) DESC, network_id LIMIT ${MOST_NETWORKS}`);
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
      const taken = await session.row<{ used: number }>(sql`
        SELECT COUNT(*) AS used FROM ${table} WHERE ${within} AND allocated
          AND ${anyOf(spans.map(({ first, last }) => sql`${column} BETWEEN ${first} AND ${last}`))}`);
      const labels = { network_type, physical_network: physical_network ?? '' };
      samples.push(...freeAndUsed(labels, Number(sizeOf(spans)), taken?.used ?? 0));
    }
  }
  return samples;
}
