import { isOffloaded, type BindRequest, type Bound, type MechanismDriver, type Refused } from '@deuteron/core/backends';
import {
  AgentOptions,
  reportedWithin,
  SRIOV_DRIVER,
  StockAgentType,
  storedObject,
  type SegmentRow,
} from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import { ListOption, Section, type Config } from '@deuteron/platform/runtime';
import { isObject } from 'class-validator';

@Section('sriov_driver')
export class SriovOptions {
  @ListOption('VNIC types that the sriovnicswitch driver must not bind.')
  vnic_type_prohibit_list: string[] = [];
}

/** A virtual function, which the host's agent sets up, or a whole card, which needs no agent. */
export const SriovVif = { function: 'hw_veb', card: 'hostdev_physical' } as const;

const VNICS = ['direct', 'macvtap', 'direct-physical', 'accelerator-direct'];

export class SriovDriver implements MechanismDriver {
  readonly name = SRIOV_DRIVER;

  constructor(private readonly config: Config) {}

  async bind(session: Session, request: BindRequest, segments: readonly SegmentRow[]): Promise<Bound | Refused> {
    const { host, vnic_type } = request;
    if (!VNICS.includes(vnic_type) || this.config.get(SriovOptions).vnic_type_prohibit_list.includes(vnic_type))
      return { refusal: `SR-IOV does not plug ${vnic_type} ports` };
    if (vnic_type === 'direct' && isOffloaded(request)) return { refusal: 'SR-IOV does not plug switchdev ports' };

    const physical = segments.filter(({ network_type }) => network_type === 'flat' || network_type === 'vlan');
    if (physical.length === 0) return { refusal: 'SR-IOV needs a flat or VLAN network' };

    const wholeCard = vnic_type === 'direct-physical';
    const mapped = await this.#physicalNetworksOf(session, host);
    if (!mapped && !wholeCard) return { refusal: `host ${host} has no live SR-IOV agent` };
    const reached = physical.find(({ physical_network }) => mapped?.includes(physical_network ?? ''));
    const segment = reached ?? (wholeCard ? physical[0] : undefined);
    if (!segment) {
      const wanted = physical.map(({ physical_network }) => physical_network).join(' or ');
      return { refusal: `physical_device_mappings on ${host} lacks the physical network ${wanted}` };
    }
    return {
      vif_type: wholeCard ? SriovVif.card : SriovVif.function,
      vif_details: { port_filter: false, connectivity: 'l2', vlan: String(segment.segmentation_id ?? 0) },
      segment_id: segment.id,
    };
  }

  async #physicalNetworksOf(session: Session, host: string): Promise<string[] | undefined> {
    const agent = await session.row<{ configurations: string }>(sql`
      SELECT configurations FROM agents WHERE agent_type = ${StockAgentType.sriov} AND host = ${host}
        AND ${reportedWithin(this.config.get(AgentOptions).agent_down_time)}`);
    if (!agent) return undefined;
    const { device_mappings } = storedObject(agent.configurations);
    return isObject(device_mappings) ? Object.keys(device_mappings) : [];
  }
}
