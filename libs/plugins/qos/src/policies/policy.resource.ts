import {
  ADMIN,
  either,
  MANAGER,
  nameAttribute,
  OLD_ANYONE,
  ownedAttributes,
  READER,
  replacing,
  standardAttributes,
  taggedFilters,
  tagRules,
  tagsAttribute,
  term,
} from '@deuteron/core/resources';
import { bool, defineResource, jsonObject, list, type View } from '@deuteron/platform/rest';
import { QosPolicyNotFound } from '../errors.js';

const READ = either(ADMIN, READER, 'rule:shared_qos_policy');
const WRITE = either(ADMIN, MANAGER);
const flag = { type: bool(), create: { default: false }, update: true, filter: true, sort: true } as const;

export const qosPolicies = defineResource({
  singular: 'policy',
  plural: 'policies',
  path: ['qos/policies', 'policies'],
  extension: 'qos',
  storedOnly: true,
  notFound: QosPolicyNotFound,
  attributes: {
    ...ownedAttributes,
    ...nameAttribute,
    ...standardAttributes,
    ...tagsAttribute,
    shared: flag,
    is_default: flag,
    rules: { type: list(jsonObject()) },
  },
  filters: taggedFilters,
  rules: {
    shared_qos_policy: term('field:policies:shared=True'),
    get_policy: replacing(OLD_ANYONE, READ),
    create_policy: replacing(ADMIN, WRITE),
    update_policy: replacing(ADMIN, WRITE),
    delete_policy: replacing(ADMIN, WRITE),
    ...tagRules('policy', 'policies', { get: READ, create: WRITE, update: WRITE, delete: WRITE }),
  },
});

export type QosPolicy = View<typeof qosPolicies>;
