import {
  ADMIN,
  either,
  MEMBER,
  nameAttribute,
  OLD_ANYONE,
  OLD_OWNER,
  ownedAttributes,
  READER,
  replacing,
  SERVICE,
  standardAttributes,
  taggedFilters,
  tagRules,
  tagsAttribute,
  term,
} from '@deuteron/core/resources';
import { apiError, bool, defineResource, list, refine, text, type Type, type View } from '@deuteron/platform/rest';
import { SecurityGroupNotFound } from '../errors.js';
import type { Rule } from '../rules/rule.resource.js';
import { DEFAULT_GROUP_NAME } from './security-groups.js';

export const SecurityGroupInUse = apiError(
  409,
  'SecurityGroupInUse',
  (id: string, ports: string) => `Security Group ${id} in use by ${ports}: take them out of it first.`,
);
export const SecurityGroupCannotRemoveDefault = apiError(
  409,
  'SecurityGroupCannotRemoveDefault',
  () => 'Only an administrator may delete a default security group.',
);
export const SecurityGroupCannotUpdateDefault = apiError(
  409,
  'SecurityGroupCannotUpdateDefault',
  () => 'A default security group cannot be renamed.',
);
const SecurityGroupDefaultAlreadyExists = apiError(
  409,
  'SecurityGroupDefaultAlreadyExists',
  () => `The name '${DEFAULT_GROUP_NAME}' belongs to the project's default security group: choose another.`,
);

/** A filter by name ignores letter case and trailing spaces, so those do not make it another name. */
const groupName = refine(text(), (value) => {
  if (value.toLowerCase().trimEnd() === DEFAULT_GROUP_NAME) throw new SecurityGroupDefaultAlreadyExists();
  return value;
});

/** These appear only in replies. */
const embeddedRule: Type<Rule> = { schema: { type: 'object' }, parse: (value) => value as Rule };

const MAY_READ = either(ADMIN, READER, 'rule:shared_security_group');
const MAY_WRITE = either(ADMIN, MEMBER);

export const securityGroups = defineResource({
  singular: 'security_group',
  plural: 'security_groups',
  path: 'security-groups',
  extension: 'security-group',
  // Its rules go with it, and so do those of other groups that name it.
  deleteRevokesAccess: true,
  notFound: SecurityGroupNotFound,
  attributes: {
    ...ownedAttributes,
    name: { ...nameAttribute.name, type: groupName },
    stateful: { type: bool(), create: 'optional', update: true, filter: true, sort: true },
    shared: { type: bool(), filter: true, sort: true },
    security_group_rules: { type: list(embeddedRule) },
    ...standardAttributes,
    ...tagsAttribute,
  },
  filters: taggedFilters,
  rules: {
    admin_or_sg_owner: term('rule:context_is_admin or project_id:%(security_group:project_id)s'),
    admin_owner_or_sg_owner: term('rule:owner or rule:admin_or_sg_owner'),
    shared_security_group: term('field:security_groups:shared=True'),
    create_default_security_group: either(ADMIN, SERVICE, READER),
    get_security_group: replacing(OLD_ANYONE, MAY_READ),
    create_security_group: replacing(OLD_OWNER, MAY_WRITE),
    update_security_group: replacing(OLD_OWNER, MAY_WRITE),
    delete_security_group: replacing(OLD_OWNER, MAY_WRITE),
    ...tagRules('security_group', 'security_groups', {
      get: MAY_READ,
      create: MAY_WRITE,
      update: MAY_WRITE,
      delete: MAY_WRITE,
    }),
  },
});

export type SecurityGroup = View<typeof securityGroups>;
