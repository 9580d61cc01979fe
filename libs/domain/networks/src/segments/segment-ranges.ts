import { subtractRanges, type AddressRange } from '@deuteron/ip';
import { SegmentRangeRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { Features } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { GeneveOptions, VlanOptions, VxlanOptions } from './options.js';

export const MAX_SEGMENT_ID = { vlan: 4094, geneve: 2 ** 24 - 1, vxlan: 2 ** 24 - 1 };

export type NumberedType = keyof typeof MAX_SEGMENT_ID;

export interface IdRange {
  readonly network_type: NumberedType;
  readonly physical_network: string | null;
  readonly minimum: number;
  readonly maximum: number;
}

function parseRange(network_type: NumberedType, text: string): IdRange {
  const parts = text.split(':');
  const physical_network = network_type === 'vlan' ? (parts.shift() ?? null) : null;
  const [minimum = 1, maximum = MAX_SEGMENT_ID[network_type]] = parts.map(Number);
  return { network_type, physical_network, minimum, maximum };
}

function isSound({ network_type, minimum, maximum }: IdRange): boolean {
  return minimum >= 1 && minimum <= maximum && maximum <= MAX_SEGMENT_ID[network_type];
}

function without(range: IdRange, others: readonly IdRange[]): IdRange[] {
  const span = ({ minimum, maximum }: IdRange): AddressRange => ({ first: BigInt(minimum), last: BigInt(maximum) });
  const holes = others.filter(({ physical_network }) => physical_network === range.physical_network).map(span);
  return subtractRanges([span(range)], holes).map(({ first, last }) => ({
    ...range,
    minimum: Number(first),
    maximum: Number(last),
  }));
}

/** The ranges from which segment ids are handed out: those configured, and those added through the API. */
@Injectable()
export class SegmentRanges {
  readonly configured: readonly IdRange[];

  constructor(
    config: Config,
    private readonly features: Features,
  ) {
    const vlans = config.get(VlanOptions).network_vlan_ranges.map((text) => parseRange('vlan', text));
    const geneve = config.get(GeneveOptions).vni_ranges.map((text) => parseRange('geneve', text));
    const vxlan = config.get(VxlanOptions).vni_ranges.map((text) => parseRange('vxlan', text));
    const reason = (type: NumberedType): string => `must hold rising ranges within 1 to ${MAX_SEGMENT_ID[type]}`;
    if (!vlans.every(isSound)) throw config.invalid(VlanOptions, 'network_vlan_ranges', reason('vlan'));
    if (!geneve.every(isSound)) throw config.invalid(GeneveOptions, 'vni_ranges', reason('geneve'));
    if (!vxlan.every(isSound)) throw config.invalid(VxlanOptions, 'vni_ranges', reason('vxlan'));
    this.configured = [...vlans, ...geneve, ...vxlan];
  }

  async carriesVlans(session: Session, physicalNetwork: string): Promise<boolean> {
    const isOn = ({ physical_network }: IdRange): boolean => physical_network === physicalNetwork;
    return this.configured.some(isOn) || (await this.#added(session, 'vlan')).some(isOn);
  }

  /** The ranges to try, in order: the project's own, and then what no project holds of the shared ones. */
  async open(
    session: Session,
    type: NumberedType,
    physicalNetwork: string | null,
    projectId: string | null,
  ): Promise<IdRange[]> {
    const added = await this.#added(session, type);
    const held = added.filter(({ owner }) => owner !== null);
    const own = held.filter(({ owner }) => owner === projectId?.toLowerCase());
    const shared = [...this.configured, ...added.filter(({ owner }) => owner === null)];
    return [...own, ...shared.flatMap((range) => without(range, held))].filter(
      ({ network_type, physical_network }) =>
        network_type === type && (physicalNetwork === null || physical_network === physicalNetwork),
    );
  }

  async #added(session: Session, network_type: NumberedType): Promise<(IdRange & { owner: string | null })[]> {
    if (!this.features.has('network-segment-range')) return [];
    const rows = await session.find(SegmentRangeRow, { network_type, default: false });
    return rows.map(({ physical_network, minimum, maximum, project_id }) => ({
      network_type,
      physical_network: physical_network || null,
      minimum: minimum ?? 1,
      maximum: maximum ?? MAX_SEGMENT_ID[network_type],
      owner: project_id?.toLowerCase() ?? null,
    }));
  }
}
