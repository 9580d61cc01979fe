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

/** The ranges from which segment ids are handed out. */
@Injectable()
export class SegmentRanges {
  readonly configured: readonly IdRange[];

  constructor(config: Config) {
    const vlans = config.get(VlanOptions).network_vlan_ranges.map((text) => parseRange('vlan', text));
    const geneve = config.get(GeneveOptions).vni_ranges.map((text) => parseRange('geneve', text));
    const vxlan = config.get(VxlanOptions).vni_ranges.map((text) => parseRange('vxlan', text));
    const reason = (type: NumberedType): string => `must hold rising ranges within 1 to ${MAX_SEGMENT_ID[type]}`;
    if (!vlans.every(isSound)) throw config.invalid(VlanOptions, 'network_vlan_ranges', reason('vlan'));
    if (!geneve.every(isSound)) throw config.invalid(GeneveOptions, 'vni_ranges', reason('geneve'));
    if (!vxlan.every(isSound)) throw config.invalid(VxlanOptions, 'vni_ranges', reason('vxlan'));
    this.configured = [...vlans, ...geneve, ...vxlan];
  }

  carriesVlans(physicalNetwork: string): boolean {
    return this.configured.some(({ physical_network }) => physical_network === physicalNetwork);
  }

  /** The ranges to try, in order. */
  open(type: NumberedType, physicalNetwork: string | null): IdRange[] {
    return this.configured.filter(
      ({ network_type, physical_network }) =>
        network_type === type && (physicalNetwork === null || physical_network === physicalNetwork),
    );
  }
}
