import type { Revised } from '@deuteron/backends/ovn/engine';
import { selectFrom, type Flag } from '@deuteron/model';
import { precompiled, type Session, type SqlList } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { childrenBy } from '../common.js';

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
  readonly is_external: Flag;
  readonly segments: readonly Segment[];
}

const networksQuery = precompiled((ids: SqlList<string>) =>
  selectFrom('networks')
    .innerJoin('standardattributes', 'standardattributes.id', 'networks.standard_attr_id')
    .leftJoin('externalnetworks', 'externalnetworks.network_id', 'networks.id')
    // Not by name, because "deuteron check" also reads the schemas before 2025.1, which have no qinq.
    .selectAll('networks')
    .select((eb) => [
      'revision_number',
      eb('externalnetworks.network_id', 'is not', null).$castTo<Flag>().as('is_external'),
    ])
    .where('networks.id', 'in', ids),
);

const segmentsQuery = precompiled((networkIds: SqlList<string>) =>
  selectFrom('networksegments')
    .select(['id', 'network_id', 'network_type', 'physical_network', 'segmentation_id'])
    .where('network_id', 'in', networkIds)
    .where('is_dynamic', '=', false)
    .orderBy('segment_index')
    .orderBy('standard_attr_id'),
);

export async function loadNetworks(session: Session, ids: readonly string[]): Promise<NetworkState[]> {
  const { networks, segments } = await allNamed({
    networks: session.rows(networksQuery(ids)),
    segments: session.rows(segmentsQuery(ids)),
  });
  const segmentsOf = childrenBy(segments, ({ network_id }) => network_id);
  return networks.map((network) => ({ ...network, segments: segmentsOf(network.id) }));
}
