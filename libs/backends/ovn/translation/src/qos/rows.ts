import { Rows, type Draft } from '@deuteron/backends/ovn/engine';
import type { QosRule } from '@deuteron/model';
import { logicalSwitch } from '../networks/network.js';

const switchQosRules = logicalSwitch.holder('qos_rules');

/** What a policy asks of the traffic in one direction, in kilobits. */
export interface Shaping {
  readonly rate?: number;
  readonly burst?: number;
  readonly minRate?: number;
  readonly dscp?: number;
}

export type Direction = 'egress' | 'ingress';
export type Shapings = Readonly<Record<Direction, Shaping>>;

/** OVN has no rate or burst of 0, which stands for no limit. */
export function shapingsOf(rules: readonly QosRule[]): Shapings {
  const shapings: Record<Direction, Shaping> = { egress: {}, ingress: {} };
  for (const rule of rules) {
    if (rule.type === 'bandwidth_limit' && rule.max_kbps)
      Object.assign(
        shapings[rule.direction],
        { rate: rule.max_kbps },
        rule.max_burst_kbps && { burst: rule.max_burst_kbps },
      );
    if (rule.type === 'minimum_bandwidth') Object.assign(shapings[rule.direction], { minRate: rule.min_kbps ?? 0 });
    if (rule.type === 'dscp_marking') Object.assign(shapings.egress, { dscp: rule.dscp_mark ?? undefined });
  }
  return shapings;
}

/** The traffic that one object's policy applies to. */
export interface Traffic {
  readonly ownerId: string;
  readonly networkId: string;
  readonly portId: string;
  /** Narrows the match to part of the port's traffic. */
  readonly only?: (direction: Direction) => string;
}

/** The `QoS` rows of one type of object, which name it under `ownerKey`: at most one for each direction. */
export class QosRows extends Rows<'QoS'> {
  constructor(
    private readonly ownerKey: string,
    private readonly priority: number,
  ) {
    super('QoS', {
      owner: ({ external_ids }) => external_ids[ownerKey],
      heldBy: [switchQosRules],
      identifiedBy: ['direction'],
      columns: ['direction', 'priority', 'match', 'action', 'bandwidth'],
      mapKeys: { external_ids: [ownerKey] },
    });
  }

  shape({ ownerId, networkId, portId, only }: Traffic, shapings: Shapings): Draft[] {
    return (['egress', 'ingress'] as const).flatMap((direction) => {
      const { rate, burst, dscp } = shapings[direction];
      if (rate === undefined && dscp === undefined) return [];
      const port = `${direction === 'egress' ? 'inport' : 'outport'} == "${portId}"`;
      const values = {
        direction: direction === 'egress' ? 'from-lport' : 'to-lport',
        priority: this.priority,
        match: only ? `${port} && ${only(direction)}` : port,
        action: { dscp },
        bandwidth: { rate, burst },
        external_ids: { [this.ownerKey]: ownerId },
      };
      return this.row(values, switchQosRules.of(networkId));
    });
  }
}
