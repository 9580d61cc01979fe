/** QoS policies as oslo.versionedobjects serialises them. */
import {
  QosDefaultPolicyRow,
  QosPolicyRbacRow,
  QosPolicyRow,
  readQosRules,
  type QosRule,
  type QosRuleType,
} from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';

export const POLICY = { name: 'QosPolicy', version: '1.10' };
const RULE_VERSION = '1.5';

const RULE_CLASSES: Readonly<Record<QosRuleType, string>> = {
  bandwidth_limit: 'QosBandwidthLimitRule',
  dscp_marking: 'QosDscpMarkingRule',
  minimum_bandwidth: 'QosMinimumBandwidthRule',
  minimum_packet_rate: 'QosMinimumPacketRateRule',
  packet_rate_limit: 'QosPacketRateLimitRule',
};

function versioned(name: string, version: string, data: object): object {
  return {
    'versioned_object.namespace': 'versionedobjects',
    'versioned_object.name': name,
    'versioned_object.version': version,
    'versioned_object.data': data,
  };
}

function ruleObject({ type, ...fields }: QosRule): object {
  return versioned(RULE_CLASSES[type], RULE_VERSION, fields);
}

export async function policyObjects(session: Session, ids: readonly string[]): Promise<object[]> {
  const { policies, defaults, shares, rulesOf } = await allNamed({
    policies: session.find(QosPolicyRow, { id: ids }),
    defaults: session.find(QosDefaultPolicyRow, { qos_policy_id: ids }),
    shares: session.find(QosPolicyRbacRow, { object_id: ids, target_project: '*' }),
    rulesOf: readQosRules(session, ids),
  });
  return policies.map(({ id, name, project_id }) =>
    versioned(POLICY.name, POLICY.version, {
      id,
      name: name ?? '',
      project_id: project_id ?? '',
      shared: shares.some(({ object_id }) => object_id === id),
      is_default: defaults.some(({ qos_policy_id }) => qos_policy_id === id),
      rules: rulesOf(id).map(ruleObject),
    }),
  );
}
