import { OLD_ANYONE, replacing } from '@deuteron/domain/common';
import { QOS_RULE_TYPES, type QosRuleType } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import {
  apiError,
  bool,
  Caller,
  defineResource,
  Features,
  HandlesResource,
  jsonObject,
  list,
  notFound,
  queryInMemory,
  text,
  type Json,
  type JsonObject,
  type Query,
  type ResourceHandler,
  type View,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { ENFORCED_TYPES } from '../enforcement.js';
import { RULE_PARAMETERS } from './rule.resource.js';

const DetailsNotAuthorized = apiError(
  403,
  'NotAuthorized',
  () => "Only an administrator may see a rule type's drivers.",
);

const ruleTypes = defineResource({
  singular: 'rule_type',
  plural: 'rule_types',
  path: 'qos/rule-types',
  extension: 'qos',
  key: 'type',
  notFound: notFound('QosRuleTypeNotFound', 'QoS rule type'),
  attributes: { type: { type: text() }, drivers: { type: list(jsonObject()), shown: 'sometimes' } },
  filters: { all_rules: bool(), all_supported: bool() },
  rules: { get_rule_type: replacing(OLD_ANYONE, 'role:reader') },
});

/** OVN takes every value that the API does. */
function ovnDriverFor(type: QosRuleType): JsonObject {
  const supported_parameters = Object.entries(RULE_PARAMETERS[type]).map(([parameter_name, { type }]) => {
    const { enum: choices, minimum: start, maximum: end } = type.schema;
    const parameter_values = (choices ?? { start, end }) as Json;
    return { parameter_name, parameter_values, parameter_type: choices ? 'choices' : 'range' };
  });
  return { name: 'OVNQosDriver', supported_parameters };
}

@HandlesResource()
@Injectable()
export class RuleTypesHandler implements ResourceHandler<typeof ruleTypes> {
  readonly definition = ruleTypes;
  readonly #enforced: readonly QosRuleType[];

  constructor(features: Features) {
    this.#enforced = features.has('driver:qos') ? ENFORCED_TYPES : [];
  }

  /** With one driver, the types that all drivers support are those that some do, so `all_supported` changes nothing. */
  read(_session: Session, query: Query): Promise<View<typeof ruleTypes>[]> {
    const { viewer, filters } = query;
    if (filters.type) {
      if (viewer instanceof Caller && !viewer.isAdmin) throw new DetailsNotAuthorized();
      const driversOf = (type: QosRuleType) => (this.#enforced.includes(type) ? [ovnDriverFor(type)] : []);
      const detailed = QOS_RULE_TYPES.map((type) => ({ type, drivers: driversOf(type) }));
      return Promise.resolve(queryInMemory(detailed, query, 'type'));
    }
    const listed = (filters.all_rules?.includes(true) ? QOS_RULE_TYPES : this.#enforced).map((type) => ({ type }));
    return Promise.resolve(queryInMemory(listed, { ...query, filters: {} }, 'type'));
  }
}
