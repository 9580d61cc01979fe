import type { Entity, Session } from '@deuteron/platform/database';
import {
  BandwidthLimitRuleRow,
  DscpMarkingRuleRow,
  MinimumBandwidthRuleRow,
  MinimumPacketRateRuleRow,
  PacketRateLimitRuleRow,
} from './entities.js';

interface RuleRows {
  bandwidth_limit: BandwidthLimitRuleRow;
  dscp_marking: DscpMarkingRuleRow;
  minimum_bandwidth: MinimumBandwidthRuleRow;
  minimum_packet_rate: MinimumPacketRateRuleRow;
  packet_rate_limit: PacketRateLimitRuleRow;
}

export type QosRuleType = keyof RuleRows;
export type QosRule<Type extends QosRuleType = QosRuleType> = { [T in Type]: RuleRows[T] & { type: T } }[Type];

export interface QosRuleRow {
  id: string;
  qos_policy_id: string | null;
}

export const QOS_RULE_TABLES: Readonly<Record<QosRuleType, Entity<QosRuleRow>>> = {
  bandwidth_limit: BandwidthLimitRuleRow,
  dscp_marking: DscpMarkingRuleRow,
  minimum_bandwidth: MinimumBandwidthRuleRow,
  minimum_packet_rate: MinimumPacketRateRuleRow,
  packet_rate_limit: PacketRateLimitRuleRow,
};

export const QOS_RULE_TYPES = Object.keys(QOS_RULE_TABLES) as QosRuleType[];

export type RulesOf = (policyId: string | null) => QosRule[];

/** Reads the rules of any number of policies in one round trip, and makes no query for none. */
export async function readQosRules(
  session: Session,
  policyIds: readonly (string | null)[],
  types: readonly QosRuleType[] = QOS_RULE_TYPES,
): Promise<RulesOf> {
  const qos_policy_id = [...new Set(policyIds)].filter((id) => id !== null);
  const tables = await Promise.all(
    types.map(async (type) => {
      const rows = await session.find(QOS_RULE_TABLES[type], { qos_policy_id });
      return rows.map((row) => Object.assign(row, { type }) as QosRule);
    }),
  );
  const byPolicy = Map.groupBy(tables.flat(), (rule) => rule.qos_policy_id);
  return (policyId) => byPolicy.get(policyId) ?? [];
}
