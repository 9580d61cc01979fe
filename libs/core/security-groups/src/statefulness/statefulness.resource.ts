import { ADMIN, either, idAttribute, MANAGER, READER } from '@deuteron/core/resources';
import { apiError, bool, defineResource, notFound, nullable, text, type View } from '@deuteron/platform/rest';

export const StatefulnessAlreadyExists = apiError(
  409,
  'SecurityGroupDefaultStatefulnessAlreadyExists',
  (projectId: string | null) =>
    `${projectId === null ? 'The cloud' : `Project ${projectId}`} has a default statefulness already: update that one.`,
);

const MAY_WRITE = either(ADMIN, MANAGER);

/** Whether new groups are stateful when they do not say: in one project, or without a project in the whole cloud. */
export const defaultStatefulness = defineResource({
  singular: 'security_groups_default_statefulness',
  plural: 'security_groups_default_statefulness',
  path: 'security-groups-default-statefulness',
  extension: 'security-groups-default-statefulness',
  storedOnly: true,
  notFound: notFound('SecurityGroupDefaultStatefulnessNotFound', 'Default statefulness'),
  attributes: {
    ...idAttribute,
    project_id: { type: nullable(text()), create: { default: null }, filter: true, sort: true },
    stateful: { type: bool(), create: { default: true }, update: true, filter: true, sort: true },
  },
  rules: {
    get_security_groups_default_statefulness: either(ADMIN, READER),
    create_security_groups_default_statefulness: MAY_WRITE,
    update_security_groups_default_statefulness: MAY_WRITE,
    delete_security_groups_default_statefulness: MAY_WRITE,
  },
});

export type DefaultStatefulness = View<typeof defaultStatefulness>;
