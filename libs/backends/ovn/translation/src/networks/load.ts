import type { Revised } from '@deuteron/backends/ovn/engine';
import { sql, type Session } from '@deuteron/platform/database';
import { childrenBy, joinRevision } from '../common.js';

export interface Segment {
  readonly id: string;
  readonly network_id: string;
  readonly network_type: string;
  readonly physical_network: string | null;
  readonly segmentation_id: number | null;
}

export interface NetworkState extends Revised {
  readonly name: string | null;
  readonly mtu: number;
  readonly vlan_transparent: boolean | null;
  readonly qinq: boolean | null;
  readonly availability_zone_hints: string | null;
  readonly is_external: 0 | 1;
  readonly segments: readonly Segment[];
}

export async function loadNetworks(session: Session, ids: readonly string[]): Promise<NetworkState[]> {
  const [networks, segments] = await Promise.all([
    session.rows<Omit<NetworkState, 'segments'>>(sql`
      SELECT networks.id, name, mtu, vlan_transparent, qinq, availability_zone_hints, standard_attr_id, revision_number,
        externalnetworks.network_id IS NOT NULL AS is_external
      FROM networks ${joinRevision('networks')} LEFT JOIN externalnetworks ON externalnetworks.network_id = networks.id
      WHERE networks.id IN (${ids})`),
    session.rows<Segment>(sql`
      SELECT id, network_id, network_type, physical_network, segmentation_id FROM networksegments
      WHERE network_id IN (${ids}) AND NOT is_dynamic ORDER BY segment_index, standard_attr_id`),
  ]);
  const segmentsOf = childrenBy(segments, ({ network_id }) => network_id);
  return networks.map((network) => ({ ...network, segments: segmentsOf(network.id) }));
}
