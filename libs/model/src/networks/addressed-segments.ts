import { sql, type Session } from '@deuteron/platform/database';
import type { SegmentRow } from './entities.js';

/** The segments that each port has an address on, by the port's id. Only a routed network's ports have any. */
export async function readAddressedSegments(
  session: Session,
  portIds: readonly string[],
): Promise<(portId: string) => SegmentRow[]> {
  if (portIds.length === 0) return () => [];
  const rows = await session.rows<SegmentRow & { port_id: string }>(sql`
    SELECT DISTINCT port_id, segment.* FROM ipallocations
      STRAIGHT_JOIN subnets ON subnets.id = subnet_id STRAIGHT_JOIN networksegments segment ON segment.id = segment_id
    WHERE port_id IN (${portIds}) ORDER BY segment_index`);
  const byPort = Map.groupBy(rows, ({ port_id }) => port_id);
  return (portId) => byPort.get(portId) ?? [];
}
