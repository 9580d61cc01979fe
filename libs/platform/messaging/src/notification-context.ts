import type { MessageContext } from './envelope.js';

/**
 * A caller with exactly the keys that Neutron's notifications have. Readers tell a missing key from a present one:
 * Ceilometer would take a `tenant_id` for the project of the object, which an administrator's is not.
 */
export function notificationContext(caller: MessageContext, timestamp: string): MessageContext {
  const value = (key: string): unknown => caller[key] ?? null;
  const identity = ['user_id', 'project_id', 'domain_id', 'user_domain_id', 'project_domain_id'].map(value);
  const [user, project, domain, user_domain, project_domain] = identity;
  return {
    user,
    user_id: user,
    user_name: value('user_name'),
    user_domain,
    user_identity: identity.map((id) => (typeof id === 'string' ? id : '-')).join(' '),
    project,
    project_id: project,
    project_name: value('project_name'),
    project_domain,
    domain,
    system_scope: value('system_scope'),
    roles: caller.roles ?? [],
    is_admin: caller.is_admin ?? false,
    is_admin_project: caller.is_admin_project ?? true,
    has_global_access: caller.has_global_access ?? caller.is_admin ?? false,
    can_set_project_id: caller.can_set_project_id ?? caller.is_admin ?? false,
    request_id: value('request_id'),
    global_request_id: value('global_request_id'),
    timestamp,
    auth_token: null,
    resource_uuid: null,
    read_only: false,
    show_deleted: false,
  };
}
