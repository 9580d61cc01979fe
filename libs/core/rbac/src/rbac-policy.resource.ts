import {
  ADMIN,
  either,
  EVERY_PROJECT,
  MEMBER,
  OLD_ANYONE,
  OLD_OWNER,
  ownedAttributes,
  READER,
  replacing,
  term,
} from '@deuteron/core/resources';
import type { PolicyRule } from '@deuteron/platform/policy';
import {
  anyCase,
  apiError,
  defineResource,
  failingAs,
  Invalid,
  notFound,
  oneOf,
  quoted,
  refine,
  text,
  uuid,
  type View,
} from '@deuteron/platform/rest';

export const RbacPolicyInUse = apiError(
  409,
  'RbacPolicyInUse',
  (objectId: string, reason: string) => `This access to ${objectId} cannot be withdrawn: ${reason}.`,
);
export const DuplicateRbacPolicy = apiError(
  409,
  'DuplicateRbacPolicy',
  (objectId: string, target: string) => `An RBAC policy already gives ${quoted(target)} this access to ${objectId}.`,
);
export const InvalidActionForType = apiError(
  400,
  'InvalidActionForType',
  (type: string, valid: string[]) => `The action for the type ${type} must be ${valid.join(' or ')}.`,
);

const targetProject = refine(text(), (value) => {
  if (value === EVERY_PROJECT || /^[\da-f]{32}$/i.test(value.replaceAll('-', ''))) return value;
  throw new Invalid(`must be the id of a project, or * for all; not ${quoted(value)}`, 'InvalidInput');
});

const NOT_EVERYONE = '(not field:rbac_policy:target_tenant=* and not field:rbac_policy:target_project=*)';
const searchable = { filter: true, sort: true } as const;

function targetRule(deprecated: string): PolicyRule {
  return {
    ...replacing(deprecated, either(ADMIN, NOT_EVERYONE)),
    remedies: { target_tenant: 'Name one project, or ask an administrator to share it with all.' },
  };
}

export const rbacPoliciesFor = (objectTypes: readonly string[]) =>
  defineResource({
    singular: 'rbac_policy',
    plural: 'rbac_policies',
    path: 'rbac-policies',
    notFound: notFound('RbacPolicyNotFound', 'RBAC policy'),
    attributes: {
      ...ownedAttributes,
      object_type: {
        type: failingAs('InvalidInput', anyCase(oneOf(...objectTypes))),
        create: 'required',
        policy: true,
        ...searchable,
      },
      object_id: { type: uuid(), create: 'required', policy: true, ...searchable },
      action: { type: text(), create: 'required', policy: true, ...searchable },
      target_tenant: { type: targetProject, create: 'required', update: true, policy: true, ...searchable },
    },
    rules: {
      restrict_wildcard: term(either(NOT_EVERYONE, ADMIN)),
      get_rbac_policy: replacing(OLD_OWNER, either(ADMIN, READER)),
      create_rbac_policy: replacing(OLD_ANYONE, either(ADMIN, MEMBER)),
      'create_rbac_policy:target_tenant': targetRule('rule:restrict_wildcard'),
      update_rbac_policy: replacing(OLD_OWNER, either(ADMIN, MEMBER)),
      'update_rbac_policy:target_tenant': targetRule(`rule:restrict_wildcard and ${OLD_OWNER}`),
      delete_rbac_policy: replacing(OLD_OWNER, either(ADMIN, MEMBER)),
    },
  });

export type RbacPolicies = ReturnType<typeof rbacPoliciesFor>;
export type RbacPolicy = View<RbacPolicies>;
