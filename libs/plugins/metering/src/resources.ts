import { ADMIN, either, idAttribute, MANAGER, ownedAttributes, READER, replacing } from '@deuteron/core/resources';
import { canonicalPrefix } from '@deuteron/ip';
import type { PolicyRules } from '@deuteron/platform/policy';
import {
  bool,
  defineResource,
  Invalid,
  name,
  notFound,
  nullable,
  oneOf,
  quoted,
  refine,
  text,
  uuid,
  type View,
} from '@deuteron/platform/rest';
import { DIRECTIONS } from './entities.js';

export const MeteringLabelNotFound = notFound('MeteringLabelNotFound', 'Metering label');

const searchable = { filter: true, sort: true } as const;

function rulesOf(singular: string): PolicyRules {
  return {
    [`get_${singular}`]: replacing(ADMIN, either(ADMIN, READER)),
    [`create_${singular}`]: replacing(ADMIN, either(ADMIN, MANAGER)),
    [`update_${singular}`]: either(ADMIN, MANAGER),
    [`delete_${singular}`]: replacing(ADMIN, either(ADMIN, MANAGER)),
  };
}

export const meteringLabels = defineResource({
  singular: 'metering_label',
  plural: 'metering_labels',
  path: 'metering/metering-labels',
  extension: 'metering',
  storedOnly: true,
  notFound: MeteringLabelNotFound,
  attributes: {
    ...ownedAttributes,
    name: { type: name(), view: nullable(text()), create: { default: '' }, ...searchable },
    description: { type: text(1024), view: nullable(text(1024)), create: { default: '' }, ...searchable },
    shared: { type: bool(), create: { default: false }, policy: true, ...searchable },
  },
  rules: { ...rulesOf('metering_label'), 'create_metering_label:shared': ADMIN },
});

/** Host bits are kept, and an address alone is a prefix of its full length. */
const ipPrefix = refine(text(64), (value) => {
  const canonical = value === '' ? null : canonicalPrefix(value);
  if (canonical === undefined)
    throw new Invalid(`is not an IP prefix such as 192.0.2.0/24: ${quoted(value)}`, 'Invalid');
  return canonical;
});

const prefix = { type: nullable(ipPrefix), create: { default: null }, ...searchable } as const;

export const meteringRules = defineResource({
  singular: 'metering_label_rule',
  plural: 'metering_label_rules',
  path: 'metering/metering-label-rules',
  extension: 'metering',
  storedOnly: true,
  notFound: notFound('MeteringLabelRuleNotFound', 'Metering label rule'),
  attributes: {
    ...idAttribute,
    // Clients send it, but a rule belongs to its label's project.
    project_id: { type: text(), view: nullable(text()), create: 'required', shown: 'never' },
    metering_label_id: { type: uuid(), create: 'required', ...searchable },
    direction: { type: oneOf(...DIRECTIONS), view: nullable(oneOf(...DIRECTIONS)), create: 'required', ...searchable },
    excluded: { type: bool(), create: { default: false }, ...searchable },
    remote_ip_prefix: prefix,
    source_ip_prefix: prefix,
    destination_ip_prefix: prefix,
  },
  rules: rulesOf('metering_label_rule'),
});

export type MeteringLabel = View<typeof meteringLabels>;
export type MeteringRule = View<typeof meteringRules>;
