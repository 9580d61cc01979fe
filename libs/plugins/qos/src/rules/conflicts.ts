import type { QosRule } from '@deuteron/model';
import { QoSRuleParameterConflict, QoSRulesConflict } from '../errors.js';

const directionOf = (rule: QosRule): string => ('direction' in rule ? rule.direction : 'egress');

/** Why two rules cannot both hold, if they are in this order. */
function contradiction(a: QosRule, b: QosRule): string | undefined {
  if (a.type === 'minimum_bandwidth' && b.type === 'bandwidth_limit' && a.direction === b.direction) {
    const [least, most] = [a.min_kbps ?? 0, b.max_kbps ?? 0];
    if (least > most) return `a min_kbps of ${least} is above a max_kbps of ${most}`;
  }
  if (a.type === 'minimum_packet_rate' && b.type === a.type && a.direction === 'any' && b.direction !== 'any')
    return `minimum packet rates are either for direction any or for ${b.direction}`;
  return undefined;
}

/** Refuses a new or changed rule that contradicts or repeats another of its policy. */
export function checkAgrees(rule: QosRule, others: readonly QosRule[]): void {
  for (const other of others) {
    const reason = contradiction(rule, other) ?? contradiction(other, rule);
    if (reason) throw new QoSRuleParameterConflict(other.id, reason);
  }
  const twin = others.find((other) => other.type === rule.type && directionOf(other) === directionOf(rule));
  if (twin) throw new QoSRulesConflict(rule.type, twin.id);
}
