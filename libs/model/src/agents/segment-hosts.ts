import { sql, type Condition, type Sql, type Transaction } from '@deuteron/platform/database';

const PHYSNET = sql`'$[*]' COLUMNS (physnet varchar(64) CHARACTER SET utf8mb3 COLLATE utf8mb3_general_ci PATH '$')`;

const agentsWith = (mappings: string): Sql => sql`
  SELECT host, physnet FROM agents, JSON_TABLE(JSON_KEYS(configurations, ${`$.${mappings}`}), ${PHYSNET}) physnets`;

/** Which physical networks each host reaches, by its chassis or by an agent that reports over RPC. */
const REACH = sql`(
  SELECT CONVERT(hostname USING utf8mb3) COLLATE utf8mb3_general_ci AS host, physnet
  FROM deuteron_chassis, JSON_TABLE(physical_networks, ${PHYSNET}) physnets WHERE hostname <> ''
  UNION ${agentsWith('device_mappings')} UNION ${agentsWith('bridge_mappings')}) reach`;

async function addMissingMappings(tx: Transaction, segments: Sql): Promise<void> {
  // IGNORE lets two writers add the same mapping, and skips a segment that is being deleted.
  await tx.execute(sql`
    INSERT IGNORE INTO segmenthostmappings (segment_id, host)
    SELECT segment.id, reach.host FROM networksegments segment JOIN ${REACH} ON physical_network = BINARY physnet
    WHERE ${segments} AND network_type IN ('flat', 'vlan') AND NOT EXISTS (
      SELECT 1 FROM segmenthostmappings WHERE segment_id = segment.id AND host = reach.host)`);
}

/** For the transaction that creates flat or VLAN segments: maps them to the hosts that reach them. */
export async function mapNewSegments(tx: Transaction, segmentIds: readonly string[]): Promise<void> {
  if (segmentIds.length > 0) await addMissingMappings(tx, sql`segment.id IN (${segmentIds})`);
}

/** Makes all mappings match what the hosts reach. None is removed unless `hostsKnown` holds. */
export async function alignSegmentHosts(tx: Transaction, hostsKnown: Condition): Promise<void> {
  await Promise.all([
    addMissingMappings(tx, sql`TRUE`),
    tx.execute(sql`
      DELETE segmenthostmappings FROM segmenthostmappings JOIN networksegments segment ON segment.id = segment_id
      LEFT JOIN ${REACH} ON reach.host = segmenthostmappings.host AND physical_network = BINARY physnet
      WHERE reach.host IS NULL AND ${hostsKnown}`),
  ]);
}
