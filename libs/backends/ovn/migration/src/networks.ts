/** VXLAN and GRE segments become Geneve, whose larger header may lower the MTU. */
import {
  addedRanges,
  configuredRanges,
  GeneveAllocationRow,
  GreAllocationRow,
  Locks,
  NetworkRow,
  SegmentRow,
  selectFrom,
  sharedRanges,
  VxlanAllocationRow,
} from '@deuteron/model';
import { allNamed } from '@deuteron/platform/runtime';
import { vrrpNetworks } from './agents.js';
import { chooseGeneveIds, isWithin } from './geneve-ids.js';
import { about, idsOf, type StepReader } from './step.js';

const LEAST_IPV6_MTU = 1280;

const isConverted = ({ network_type }: SegmentRow) => network_type === 'vxlan' || network_type === 'gre';

export const networksStep: StepReader = async (session, { config, segmentTypes }) => {
  const { stored, networks, withIpv6, added, leaving } = await allNamed({
    stored: session.find(SegmentRow),
    networks: session.rows(selectFrom('networks').select(['id', 'mtu'])),
    withIpv6: session.rows(selectFrom('subnets').select('network_id as id').where('ip_version', '=', 6)),
    added: addedRanges(session, 'geneve'),
    leaving: vrrpNetworks(session),
  });
  const gone = new Set(idsOf(leaving));
  const segments = stored.filter(({ network_id }) => !gone.has(network_id));
  const configured = configuredRanges(config).filter(({ network_type }) => network_type === 'geneve');
  const converted = chooseGeneveIds(
    segments.filter(isConverted).sort((a, b) => a.standard_attr_id - b.standard_attr_id),
    segments.flatMap(({ network_type, segmentation_id }) => (network_type === 'geneve' ? (segmentation_id ?? []) : [])),
    sharedRanges(configured, added),
  );
  const numbered = converted.flatMap(({ segment, vni }) => (vni === undefined ? [] : { segment, vni }));
  const networksOf = (some: typeof converted) => some.map(({ segment }) => ({ id: segment.network_id }));

  const segmentsOf = Map.groupBy(segments, ({ network_id }) => network_id);
  const lowered = networks.flatMap(({ id, mtu }) => {
    const own = segmentsOf.get(id) ?? [];
    const largest = segmentTypes.largestMtu(
      own.map((segment) => (isConverted(segment) ? { ...segment, network_type: 'geneve' } : segment)),
    );
    return own.some(isConverted) && mtu > largest ? { id, mtu: largest } : [];
  });
  const byMtu = Map.groupBy(lowered, ({ mtu }) => mtu);
  const ipv6 = new Set(idsOf(withIpv6));

  return {
    changes: [
      about(networksOf(converted), 'The VXLAN and GRE segments of networks become Geneve'),
      {
        text: 'Segments get a new id, since Geneve cannot have theirs',
        objects: numbered
          .filter(({ segment, vni }) => vni !== segment.segmentation_id)
          .map(({ segment, vni }) => `${segment.network_id} (${String(segment.segmentation_id)} becomes ${vni})`),
      },
      ...Array.from(byMtu, ([mtu, some]) => about(some, `The MTU of networks is lowered to ${mtu}`)),
    ],
    warnings: [
      about(
        lowered,
        'Running servers on these networks lose their largest packets until they learn the lower MTU. ' +
          'To avoid that, lower it through the API a DHCP lease ahead of the migration',
      ),
      about(
        networksOf(numbered.filter(({ vni }) => !isWithin([...configured, ...added], vni))),
        'Networks keep an id outside [ml2_type_geneve] vni_ranges. They work, but the id is not handed out again',
      ),
    ],
    blockers: [
      about(
        segmentTypes.enabled.includes('geneve') ? [] : networksOf(converted),
        'Networks need geneve in [ml2] type_drivers',
      ),
      about(
        networksOf(converted.filter(({ vni }) => vni === undefined)),
        'Networks need a new id, and none is free: widen [ml2_type_geneve] vni_ranges',
      ),
      about(
        lowered.filter(({ id, mtu }) => mtu < LEAST_IPV6_MTU && ipv6.has(id)),
        `Networks with IPv6 would get an MTU below ${LEAST_IPV6_MTU}: raise global_physnet_mtu or [ml2] path_mtu`,
      ),
    ],
    async apply(tx) {
      const segmentIds = numbered.map(({ segment }) => segment.id);
      await tx.lock([Locks.revise(NetworkRow, idsOf(networksOf(converted))), Locks.revise(SegmentRow, segmentIds)]);
      for (const { segment, vni } of numbered)
        await tx.update(SegmentRow, { id: segment.id }, { network_type: 'geneve', segmentation_id: vni });
      await tx.upsert(
        GeneveAllocationRow,
        numbered.map(({ vni }) => ({ geneve_vni: vni, allocated: true })),
      );
      await tx.update(VxlanAllocationRow, { allocated: true }, { allocated: false });
      await tx.update(GreAllocationRow, { allocated: true }, { allocated: false });
      for (const [mtu, some] of byMtu) await tx.update(NetworkRow, { id: idsOf(some) }, { mtu });
    },
  };
};
