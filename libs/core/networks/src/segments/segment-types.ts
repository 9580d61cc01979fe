import { Backends } from '@deuteron/core/backends';
import { warnOfSkipped } from '@deuteron/core/extensions';
import { GeneveOptions, MAX_SEGMENT_ID } from '@deuteron/model';
import { InvalidInput, quoted } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { FlatOptions, SEGMENT_TYPES, SegmentTypeOptions, UnderlayOptions, type SegmentType } from './options.js';

/** A segment as it is asked for. What is null is chosen, where the type has it. */
export interface SegmentRequest {
  readonly network_type: string | null;
  readonly physical_network: string | null;
  readonly segmentation_id: number | null;
}

export interface Segment extends SegmentRequest {
  readonly network_type: SegmentType;
}

const VXLAN_HEADER = 30;
const GRE_HEADER = 22;
const IP_HEADER = { 4: 20, 6: 40 };

/** What each type of segment takes, and how large a packet it carries. */
@Injectable()
export class SegmentTypes {
  /** Those of `type_drivers` on which some mechanism driver can bind a port. */
  readonly enabled: readonly SegmentType[];
  readonly #options: SegmentTypeOptions;
  readonly #flatNetworks: readonly string[];
  readonly #underlayMtu: number;
  readonly #tunnelHeaders: Readonly<Record<string, number>>;

  constructor(config: Config, { drivers }: Backends) {
    this.#options = config.get(SegmentTypeOptions);
    warnOfSkipped('type_drivers', this.#options.type_drivers, SEGMENT_TYPES);
    this.enabled = SEGMENT_TYPES.filter(
      (type) =>
        this.#options.type_drivers.includes(type) && drivers.some(({ segmentTypes }) => segmentTypes.includes(type)),
    );
    this.#flatNetworks = config.get(FlatOptions).flat_networks;
    this.#underlayMtu = config.get(UnderlayOptions).global_physnet_mtu;
    const ipHeader = IP_HEADER[this.#options.overlay_ip_version === 6 ? 6 : 4];
    this.#tunnelHeaders = {
      geneve: ipHeader + config.get(GeneveOptions).max_header_size,
      vxlan: ipHeader + VXLAN_HEADER,
      gre: ipHeader + GRE_HEADER,
    };
    if (Object.values(this.#options.physical_network_mtus).some((mtu) => !/^[1-9]\d*$/.test(mtu))) {
      throw config.invalid(SegmentTypeOptions, 'physical_network_mtus', 'must be a list of name:mtu');
    }
  }

  /** The types to try for a network that names none. */
  defaults(external: boolean): SegmentType[] {
    const { external_network_type, project_network_types } = this.#options;
    const names = external && external_network_type ? [external_network_type] : project_network_types;
    return names.flatMap((name) => this.enabled.filter((type) => type === name));
  }

  check(request: SegmentRequest): Segment {
    if (!request.network_type) throw new InvalidInput('A provider segment needs a network_type.');
    const network_type = this.enabled.find((type) => type === request.network_type);
    if (!network_type) {
      throw new InvalidInput(
        `The network_type ${quoted(request.network_type)} is not supported: use one of ${this.enabled.join(', ')}.`,
      );
    }
    const segment = {
      ...request,
      network_type,
      physical_network: request.physical_network === '' ? null : request.physical_network,
    };
    const fault = this.#faultOf(segment);
    if (fault !== undefined) throw new InvalidInput(`Invalid ${network_type} segment: ${fault}.`);
    return segment;
  }

  /** The largest MTU that all of the segments can carry. */
  largestMtu(segments: readonly SegmentRequest[]): number {
    const { path_mtu, physical_network_mtus } = this.#options;
    const limits = segments.map(({ network_type, physical_network }) => {
      const header = this.#tunnelHeaders[network_type ?? ''];
      if (header !== undefined) return Math.min(this.#underlayMtu, path_mtu || Infinity) - header;
      return Number(new Map(Object.entries(physical_network_mtus)).get(physical_network ?? '') ?? Infinity);
    });
    return Math.min(this.#underlayMtu, ...limits);
  }

  #faultOf({ network_type, physical_network, segmentation_id }: Segment): string | undefined {
    if (network_type === 'flat') {
      if (physical_network === null) return 'it needs a physical_network';
      if (!this.#flatNetworks.includes('*') && !this.#flatNetworks.includes(physical_network))
        return `physical_network ${quoted(physical_network)} is unknown to the configuration`;
      return segmentation_id ? 'it cannot have a segmentation_id' : undefined;
    }
    if (network_type !== 'vlan' && physical_network !== null) return 'it cannot have a physical_network';
    if (segmentation_id === null) return undefined;
    if (network_type === 'local') return 'it cannot have a segmentation_id';
    if (network_type === 'vlan' && physical_network === null) return 'a segmentation_id needs a physical_network';
    const max = MAX_SEGMENT_ID[network_type];
    return segmentation_id < 1 || segmentation_id > max
      ? `segmentation_id is out of range (1 through ${max})`
      : undefined;
  }
}
