import { StartupError } from '@deuteron/platform/runtime';
import type { SessionOptions } from './options.js';

/** The body of `POST /v3/auth/tokens` for a section's credentials. Throws a `StartupError` that names what is missing. */
export function signInRequest(section: string, options: SessionOptions): object {
  const missing = (names: string): never => {
    throw new StartupError(`[${section}] auth_type = ${String(options.auth_type)} needs ${names}`);
  };
  const domain = (of: 'user' | 'project') =>
    reference(options[`${of}_domain_id`], options[`${of}_domain_name`]) ??
    reference(options.default_domain_id, options.default_domain_name) ??
    missing(`${of}_domain_name or ${of}_domain_id`);
  const user = () =>
    reference(options.user_id, options.username, () => domain('user')) ?? missing('username or user_id');

  if (options.auth_type === 'v3applicationcredential') {
    const { application_credential_id: id, application_credential_name: name } = options;
    const secret = options.application_credential_secret ?? missing('application_credential_secret');
    const application_credential = id
      ? { id, secret }
      : { name: name ?? missing('application_credential_id or application_credential_name'), user: user(), secret };
    return { auth: { identity: { methods: ['application_credential'], application_credential } } };
  }
  const password = { user: { ...user(), password: options.password ?? missing('password') } };
  return { auth: { identity: { methods: ['password'], password }, scope: scopeOf(options, () => domain('project')) } };
}

/** With no scope, Keystone takes the user's default project. */
function scopeOf(options: SessionOptions, projectDomain: () => object): object | undefined {
  if (options.trust_id) return { 'OS-TRUST:trust': { id: options.trust_id } };
  if (options.system_scope) return { system: { all: true } };
  const project = reference(options.project_id, options.project_name, projectDomain);
  if (project) return { project };
  const domain = reference(options.domain_id, options.domain_name);
  return domain && { domain };
}

function reference(id: string | undefined, name: string | undefined, domain?: () => object): object | undefined {
  if (id) return { id };
  return name ? { name, domain: domain?.() } : undefined;
}
