import type { PolicyRule, PolicyRules } from '@deuteron/platform/policy';

export const ADMIN = 'rule:admin_only';
export const SERVICE = 'rule:service_api';
export const MANAGER = 'role:manager and project_id:%(project_id)s';
export const MEMBER = 'role:member and project_id:%(project_id)s';
export const READER = 'role:reader and project_id:%(project_id)s';

/** A check that any of these satisfies. `and` binds tighter than `or`, so none needs brackets. */
export function either(...checks: string[]): string {
  return checks.join(' or ');
}

/** A rule with the earlier default that also applies under `enforce_new_defaults = false`. */
export function replacing(deprecated: string, check: string): PolicyRule {
  return { check, deprecated };
}

export const OLD_ANYONE = 'rule:regular_user';
export const OLD_OWNER = 'rule:admin_or_owner';

/** The rules on an object's tags. Each was once named after the collection, as `get_networks_tags`. */
export function tagRules(
  singular: string,
  plural: string,
  checks: Record<'get' | 'create' | 'update' | 'delete', string>,
): PolicyRules {
  return Object.fromEntries(
    Object.entries(checks).map(([verb, check]) => [
      `${verb}_${singular}:tags`,
      { check, formerly: `${verb}_${plural}_tags` },
    ]),
  );
}

/** A rule that others refer to. It holds in any scope. */
export function term(check: string): PolicyRule {
  return { check, scopes: [] };
}

export const BASE_RULES: PolicyRules = {
  owner: term('project_id:%(project_id)s'),
  admin_only: term('rule:context_is_admin'),
  admin_or_owner: term('rule:context_is_admin or rule:owner'),
  admin_or_data_plane_int: term('rule:context_is_admin or role:data_plane_integrator'),
  regular_user: term(''),
  default: term('rule:admin_or_owner'),
  shared: term('field:networks:shared=True'),
  network_owner: term('project_id:%(network:project_id)s'),
  admin_or_network_owner: term('rule:context_is_admin or project_id:%(network:project_id)s'),
  admin_owner_or_network_owner: term('rule:owner or rule:admin_or_network_owner'),
  ext_parent_owner: term('project_id:%(ext_parent:project_id)s'),
  admin_or_ext_parent_owner: term('rule:context_is_admin or project_id:%(ext_parent:project_id)s'),
  sg_owner: term('project_id:%(security_group:project_id)s'),
};
