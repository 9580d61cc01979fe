import { precompiled, STRAIGHT_JOIN, type Session, type SqlList } from '@deuteron/platform/database';
import { selectFrom } from '../query.js';
import type { SegmentRow } from './entities.js';

const segmentsOfAddresses = precompiled((portIds: SqlList<string>) =>
  selectFrom('ipallocations')
    .distinct()
    .modifyFront(STRAIGHT_JOIN)
    .innerJoin('subnets', 'subnets.id', 'ipallocations.subnet_id')
    .innerJoin('networksegments as segment', 'segment.id', 'subnets.segment_id')
    .selectAll('segment')
    .select('port_id')
    .where('port_id', 'in', portIds)
    .orderBy('segment_index'),
);

/** The segments that each port has an address on, by the port's id. Only a routed network's ports have any. */
export async function readAddressedSegments(
  session: Session,
  portIds: readonly string[],
): Promise<(portId: string) => SegmentRow[]> {
  if (portIds.length === 0) return () => [];
  const rows = await session.rows(segmentsOfAddresses(portIds));
  const byPort = Map.groupBy(rows, ({ port_id }) => port_id);
  return (portId) => byPort.get(portId) ?? [];
}
