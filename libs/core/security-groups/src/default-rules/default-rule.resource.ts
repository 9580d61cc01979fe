import { ADMIN, idAttribute, OLD_ANYONE, replacing, standardAttributes } from '@deuteron/core/resources';
import { apiError, bool, defineResource, notFound, text, type Type, type View } from '@deuteron/platform/rest';
import { PARENT_GROUP } from '../groups/security-groups.js';
import { criteriaAttributes, reference, remote } from '../rules/criteria-attributes.js';

export const DefaultSecurityGroupRuleExists = apiError(
  409,
  'DefaultSecurityGroupRuleExists',
  (id: string) => `Default rule ${id} already gives these groups the same rule.`,
);

const groupOrParent: Type<string> = {
  schema: text(36).schema,
  parse: (value) => (value === PARENT_GROUP ? value : reference.parse(value)),
};

/** The rules that are copied into every new group. */
export const defaultRules = defineResource({
  singular: 'default_security_group_rule',
  plural: 'default_security_group_rules',
  path: 'default-security-group-rules',
  storedOnly: true,
  notFound: notFound('DefaultSecurityGroupRuleNotFound', 'Default security group rule'),
  attributes: {
    ...idAttribute,
    // Clients send it, but a default rule belongs to the whole cloud.
    project_id: { type: text(), create: 'optional', shown: 'never' },
    description: standardAttributes.description,
    ...criteriaAttributes,
    remote_group_id: { ...criteriaAttributes.remote_group_id, type: remote(groupOrParent) },
    used_in_default_sg: { type: bool(), create: { default: false }, filter: true, sort: true },
    used_in_non_default_sg: { type: bool(), create: { default: true }, filter: true, sort: true },
  },
  rules: {
    get_default_security_group_rule: replacing(OLD_ANYONE, 'role:reader'),
    create_default_security_group_rule: ADMIN,
    delete_default_security_group_rule: ADMIN,
  },
});

export type DefaultRule = View<typeof defaultRules>;
