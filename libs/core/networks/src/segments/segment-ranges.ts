import {
  addedRanges,
  configuredRanges,
  sharedRanges,
  type AddedRange,
  type IdRange,
  type NumberedType,
} from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { Features } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';

/** The ranges from which segment ids are handed out: those configured, and those added through the API. */
@Injectable()
export class SegmentRanges {
  readonly configured: readonly IdRange[];

  constructor(
    config: Config,
    private readonly features: Features,
  ) {
    this.configured = configuredRanges(config);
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
    const own = added.filter(({ owner }) => owner === projectId?.toLowerCase());
    return [...own, ...sharedRanges(this.configured, added)].filter(
      ({ network_type, physical_network }) =>
        network_type === type && (physicalNetwork === null || physical_network === physicalNetwork),
    );
  }

  async #added(session: Session, network_type: NumberedType): Promise<AddedRange[]> {
    if (!this.features.has('network-segment-range')) return [];
    return addedRanges(session, network_type);
  }
}
