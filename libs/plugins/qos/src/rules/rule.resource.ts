import { ADMIN, either, idAttribute, OLD_ANYONE, replacing } from '@deuteron/core/resources';
import type { QosRuleType } from '@deuteron/model';
import type { PolicyRules } from '@deuteron/platform/policy';
import {
  int,
  intOneOf,
  oneOf,
  type Attribute,
  type Attributes,
  type ResourceDefinition,
  type Type,
} from '@deuteron/platform/rest';
import { QosRuleNotFound } from '../errors.js';
import { qosPolicies } from '../policies/policy.resource.js';

/** The class selectors, the assured and expedited forwarding classes, and VOICE-ADMIT. */
const DSCP_MARKS = [0, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 44, 46, 48, 56];

function parameter(type: Type, otherwise?: string | number): Attribute {
  const create = otherwise === undefined ? 'required' : { default: otherwise };
  return { type, create, update: true, filter: true, sort: true };
}

const direction = parameter(oneOf('ingress', 'egress'), 'egress');

export const RULE_PARAMETERS: Readonly<Record<QosRuleType, Attributes>> = {
  bandwidth_limit: { max_kbps: parameter(int()), max_burst_kbps: parameter(int(), 0), direction },
  dscp_marking: { dscp_mark: parameter(intOneOf(...DSCP_MARKS)) },
  minimum_bandwidth: { min_kbps: parameter(int()), direction },
  minimum_packet_rate: {
    min_kpps: parameter(int()),
    direction: parameter(oneOf('any', 'ingress', 'egress'), 'egress'),
  },
  packet_rate_limit: { max_kpps: parameter(int()), max_burst_kpps: parameter(int(), 0), direction },
};

const READ = either(ADMIN, 'role:reader and rule:ext_parent_owner');
const WRITE = either(ADMIN, 'role:manager and rule:ext_parent_owner');

type Verb = 'get' | 'create' | 'update' | 'delete';

/** Packet rate rules came after the present defaults, and so have no earlier ones. */
function accessRules(type: QosRuleType, noun: string, verbs: readonly Verb[]): PolicyRules {
  return Object.fromEntries(
    verbs.map((verb) => {
      const [former, check] = verb === 'get' ? [OLD_ANYONE, READ] : [ADMIN, WRITE];
      return [`${verb}_${noun}`, type.includes('packet_rate') ? check : replacing(former, check)];
    }),
  );
}

function ruleResource(type: QosRuleType, singular: string) {
  const attributes = { ...idAttribute, ...RULE_PARAMETERS[type] };
  return { singular, plural: `${singular}s`, extension: 'qos' as const, notFound: QosRuleNotFound, attributes };
}

/** The rules of one type, under their policy. */
export function rulesOfType(type: QosRuleType): ResourceDefinition {
  const policyName = `policy_${type}_rule`;
  return {
    ...ruleResource(type, `${type}_rule`),
    path: `${type}_rules`,
    parent: { resource: qosPolicies, key: 'qos_policy_id' },
    policyName,
    rules: accessRules(type, policyName, ['get', 'create', 'update', 'delete']),
  };
}

/** The same rules, by their id alone. */
export function aliasesOfType(type: QosRuleType): ResourceDefinition {
  const singular = `alias_${type}_rule`;
  const verbs = ['get', 'update', 'delete'] as const;
  return {
    ...ruleResource(type, singular),
    path: `qos/${singular.replaceAll('_', '-')}s`,
    reads: 'show',
    rules:
      type === 'minimum_packet_rate'
        ? Object.fromEntries(verbs.map((verb) => [`${verb}_${singular}`, `rule:${verb}_policy_${type}_rule`]))
        : accessRules(type, singular, verbs),
  };
}
