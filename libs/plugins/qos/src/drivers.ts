/** What each mechanism driver can enforce, and on which ports. */
import { MechanismOptions, SRIOV_DRIVER, type QosRule, type QosRuleType } from '@deuteron/model';
import type { Config } from '@deuteron/platform/runtime';

export interface Plugging {
  readonly vnic_type: string;
  readonly vif_type: string;
}

export interface QosDriver {
  readonly name: string;
  readonly vifTypes: readonly string[];
  readonly vnicTypes: readonly string[];
  readonly ruleTypes: readonly QosRuleType[];
  /** For the types that it does not take in every direction. */
  readonly directions?: Partial<Record<QosRuleType, readonly string[]>>;
}

export const OVN_QOS: QosDriver = {
  name: 'OVNQosDriver',
  vifTypes: ['ovs', 'vhostuser'],
  vnicTypes: ['normal'],
  ruleTypes: ['bandwidth_limit', 'dscp_marking', 'minimum_bandwidth'],
};

const SRIOV_QOS: QosDriver = {
  name: SRIOV_DRIVER,
  vifTypes: ['hw_veb'],
  vnicTypes: ['direct', 'macvtap', 'direct-physical'],
  ruleTypes: ['bandwidth_limit', 'minimum_bandwidth'],
  directions: { bandwidth_limit: ['egress'] },
};

const UNPLUGGED_VIFS = ['unbound', 'binding_failed'];

/** They follow the configuration, and not the agents that run: a port is made before its host is chosen. */
export function qosDriversOf(config: Config): QosDriver[] {
  return config.get(MechanismOptions).mechanism_drivers.map((name) => (name === SRIOV_DRIVER ? SRIOV_QOS : OVN_QOS));
}

/** Whether a port is this driver's, or will be once it is bound. */
export function serves({ vifTypes, vnicTypes }: QosDriver, { vnic_type, vif_type }: Plugging): boolean {
  return UNPLUGGED_VIFS.includes(vif_type) ? vnicTypes.includes(vnic_type) : vifTypes.includes(vif_type);
}

export function enforces({ ruleTypes, directions }: QosDriver, rule: QosRule): boolean {
  if (!ruleTypes.includes(rule.type)) return false;
  return !('direction' in rule) || (directions?.[rule.type]?.includes(rule.direction) ?? true);
}
