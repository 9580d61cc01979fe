import { Listing } from '@deuteron/core/resources';
import {
  QosDefaultPolicyRow,
  QosPolicyRbacRow,
  QosPolicyRow,
  readQosRules,
  type QosRule,
  type QosRuleType,
} from '@deuteron/model';
import { EVERYTHING } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { standardFields, versioned, type ObjectType } from './versioned.js';

const policies = new Listing({ entity: QosPolicyRow });

const RULE_CLASSES: Readonly<Record<QosRuleType, string>> = {
  bandwidth_limit: 'QosBandwidthLimitRule',
  dscp_marking: 'QosDscpMarkingRule',
  minimum_bandwidth: 'QosMinimumBandwidthRule',
  minimum_packet_rate: 'QosMinimumPacketRateRule',
  packet_rate_limit: 'QosPacketRateLimitRule',
};

function ruleObject({ type, ...fields }: QosRule) {
  return versioned({ name: RULE_CLASSES[type], version: '1.5' }, fields);
}

export const QOS_POLICY: ObjectType = {
  name: 'QosPolicy',
  version: '1.10',
  filters: ['id'],
  async read(session, filters) {
    const rows = await policies.rows(session, { viewer: EVERYTHING, filters });
    const ids = rows.map(({ id }) => id);
    const { defaults, shares, rulesOf } = await allNamed({
      defaults: session.find(QosDefaultPolicyRow, { qos_policy_id: ids }),
      shares: session.find(QosPolicyRbacRow, { object_id: ids, target_project: '*' }),
      rulesOf: readQosRules(session, ids),
    });
    return rows.map((row) =>
      versioned(QOS_POLICY, {
        id: row.id,
        name: row.name ?? '',
        project_id: row.project_id ?? '',
        ...standardFields(row),
        shared: shares.some(({ object_id }) => object_id === row.id),
        is_default: defaults.some(({ qos_policy_id }) => qos_policy_id === row.id),
        rules: rulesOf(row.id).map(ruleObject),
      }),
    );
  },
};
