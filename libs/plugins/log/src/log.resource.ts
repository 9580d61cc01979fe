import {
  ADMIN,
  either,
  MANAGER,
  nameAttribute,
  ownedAttributes,
  replacing,
  standardAttributes,
  standardFilters,
} from '@deuteron/core/resources';
import {
  apiError,
  bool,
  defineResource,
  failingAs,
  notFound,
  nullable,
  oneOf,
  text,
  uuid,
  type View,
} from '@deuteron/platform/rest';

export const LOGGABLE_TYPES = ['security_group'];

export const ResourceNotFound = notFound('ResourceNotFound', 'Security group');
export const TargetResourceNotFound = notFound('TargetResourceNotFound', 'Port');
export const InvalidResourceConstraint = apiError(
  400,
  'InvalidResourceConstraint',
  (groupId: string, portId: string) => `Port ${portId} is not in security group ${groupId}.`,
);
export const LoggingTypeNotSupported = apiError(
  409,
  'LoggingTypeNotSupported',
  (portId: string) => `The packets of port ${portId} do not pass through OVN's ACLs, so they cannot be logged.`,
);

const MAY_LOG = replacing(ADMIN, either(ADMIN, MANAGER));
const searchable = { filter: true, sort: true } as const;

export const logs = defineResource({
  singular: 'log',
  plural: 'logs',
  path: 'log/logs',
  extension: 'logging',
  notFound: notFound('LogResourceNotFound', 'Log'),
  attributes: {
    ...ownedAttributes,
    ...nameAttribute,
    resource_type: {
      type: failingAs('InvalidLogResourceType', oneOf(...LOGGABLE_TYPES)),
      create: 'required',
      ...searchable,
    },
    resource_id: { type: nullable(uuid()), create: { default: null }, ...searchable },
    target_id: { type: nullable(uuid()), create: { default: null }, ...searchable },
    event: { type: oneOf<string>('ACCEPT', 'DROP', 'ALL'), create: { default: 'ALL' }, ...searchable },
    enabled: { type: bool(), view: nullable(bool()), create: { default: true }, update: true, ...searchable },
    ...standardAttributes,
  },
  filters: standardFilters,
  rules: { get_log: MAY_LOG, create_log: MAY_LOG, update_log: MAY_LOG, delete_log: MAY_LOG },
});

export type Log = View<typeof logs>;

export const loggableResources = defineResource({
  singular: 'loggable_resource',
  plural: 'loggable_resources',
  path: 'log/loggable-resources',
  extension: 'logging',
  key: 'type',
  reads: 'list',
  notFound: notFound('HTTPNotFound', 'Loggable resource'),
  attributes: { type: { type: text(), ...searchable } },
  rules: { get_loggable_resource: MAY_LOG },
});
