import {
  ADMIN,
  either,
  OLD_OWNER,
  ownedAttributes,
  replacing,
  standardAttributes,
  standardFilters,
  term,
} from '@deuteron/core/resources';
import { apiError, bool, defineResource, notFound, nullable, text, type View } from '@deuteron/platform/rest';
import { criteriaAttributes, reference } from './criteria-attributes.js';

export const SecurityGroupRuleExists = apiError(
  409,
  'SecurityGroupRuleExists',
  (id: string) => `Security group rule already exists. Rule id is ${id}.`,
);
export const DuplicateSecurityGroupRuleInPost = apiError(
  409,
  'DuplicateSecurityGroupRuleInPost',
  () => 'The request holds the same rule twice.',
);
export const SecurityGroupNotSingleGroupRules = apiError(
  400,
  'SecurityGroupNotSingleGroupRules',
  () => 'The rules of one request must all have the same security_group_id.',
);
export const SecurityGroupRulesNotSingleProject = apiError(
  400,
  'SecurityGroupRulesNotSingleProject',
  () => 'The rules of one request must all have the same project_id.',
);

const MAY_WRITE = replacing(OLD_OWNER, either(ADMIN, 'role:member and rule:sg_owner'));

export const securityGroupRules = defineResource({
  singular: 'security_group_rule',
  plural: 'security_group_rules',
  path: 'security-group-rules',
  extension: 'security-group',
  deleteRevokesAccess: true,
  notFound: notFound('SecurityGroupRuleNotFound', 'Security group rule'),
  attributes: {
    ...ownedAttributes,
    security_group_id: { type: reference, create: 'required', filter: true, sort: true },
    ...criteriaAttributes,
    normalized_cidr: { type: nullable(text()), filter: true, sort: true },
    belongs_to_default_sg: { type: nullable(bool()), filter: true, sort: true },
    ...standardAttributes,
  },
  filters: standardFilters,
  rules: {
    rule_default_sg: term('field:security_group_rules:belongs_to_default_sg=True'),
    get_security_group_rule: replacing('rule:admin_owner_or_sg_owner', either(ADMIN, 'role:reader and rule:sg_owner')),
    create_security_group_rule: MAY_WRITE,
    delete_security_group_rule: MAY_WRITE,
  },
  // As in Neutron, a rule that asks for no owner shows other projects' rules, except in a list without filters.
  readsAllProjects: (readable, filters) => readable === true && Object.keys(filters).length > 0,
});

export type Rule = View<typeof securityGroupRules>;
