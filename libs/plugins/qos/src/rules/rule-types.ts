import { Backends, type QosSupport } from '@deuteron/core/backends';
import { OLD_ANYONE, replacing } from '@deuteron/core/resources';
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

/** But for directions, a driver takes every value that the API does. */
function detailsOf({ name, directions }: QosSupport, ruleType: QosRuleType): JsonObject {
  const supported_parameters = Object.entries(RULE_PARAMETERS[ruleType]).map(([parameter_name, { type }]) => {
    const { enum: choices, minimum: start, maximum: end } = type.schema;
    const narrowed = parameter_name === 'direction' ? directions?.[ruleType] : undefined;
    const parameter_values = (narrowed ?? choices ?? { start, end }) as Json;
    return { parameter_name, parameter_values, parameter_type: choices ? 'choices' : 'range' };
  });
  return { name, supported_parameters };
}

@HandlesResource()
@Injectable()
export class RuleTypesHandler implements ResourceHandler<typeof ruleTypes> {
  readonly definition = ruleTypes;
  readonly #drivers: readonly QosSupport[];

  constructor(features: Features, backends: Backends) {
    this.#drivers = backends.drivers
      .map(({ qos }) => qos)
      .filter(({ ruleTypes }) => ruleTypes.length > 0)
      .filter((qos) => !qos.needsExtensionDriver || features.has('driver:qos'));
  }

  /** A list has the types that every driver takes; with `all_supported`, those that any does. */
  read(_session: Session, query: Query): Promise<View<typeof ruleTypes>[]> {
    const { viewer, filters } = query;
    const takersOf = (type: QosRuleType) => this.#drivers.filter(({ ruleTypes }) => ruleTypes.includes(type));
    if (filters.type) {
      if (viewer instanceof Caller && !viewer.isAdmin) throw new DetailsNotAuthorized();
      const driversOf = (type: QosRuleType) => takersOf(type).map((driver) => detailsOf(driver, type));
      const detailed = QOS_RULE_TYPES.map((type) => ({ type, drivers: driversOf(type) }));
      return Promise.resolve(queryInMemory(detailed, query, 'type'));
    }
    const needed = filters.all_supported?.includes(true) ? 1 : Math.max(1, this.#drivers.length);
    const supported = QOS_RULE_TYPES.filter((type) => takersOf(type).length >= needed);
    const listed = (filters.all_rules?.includes(true) ? QOS_RULE_TYPES : supported).map((type) => ({ type }));
    return Promise.resolve(queryInMemory(listed, { ...query, filters: {} }, 'type'));
  }
}
