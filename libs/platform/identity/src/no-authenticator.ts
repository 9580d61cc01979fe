import type { IncomingHttpHeaders } from 'node:http';
import type { Credentials } from '@deuteron/platform/policy';
import { createLogger } from '@deuteron/platform/runtime';
import type { OnModuleInit } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Authenticator, headerValue, Unauthenticated } from './authenticator.js';

const log = createLogger('identity');

/** Owns what is created without a project. It is Neutron's value, so that a database can move between the two. */
export const NOAUTH_PROJECT_ID = 'fake_project_id';
const ADMIN_ROLES = 'admin,member,reader';
const MAX_ID_LENGTH = 255;

/** Takes every caller for an administrator, unless `X-Roles` asks for less. `X-Project-Id` names its project. */
export class NoAuthenticator extends Authenticator implements OnModuleInit {
  private readonly callers = new LRUCache<string, Credentials>({ max: 1000 });

  onModuleInit(): void {
    log.warn('auth_strategy is noauth: anyone who reaches the API is an administrator');
  }

  authenticate(headers: IncomingHttpHeaders): Promise<Credentials> {
    const project_id = headerValue(headers, 'x-project-id') ?? NOAUTH_PROJECT_ID;
    const user_id = headerValue(headers, 'x-user-id');
    const roles = headerValue(headers, 'x-roles') ?? ADMIN_ROLES;
    if (project_id.length > MAX_ID_LENGTH) {
      return Promise.reject(new Unauthenticated(`X-Project-Id is longer than ${MAX_ID_LENGTH} characters.`, 'None'));
    }
    const key = [project_id, user_id, roles].join('\n');
    let credentials = this.callers.get(key);
    if (!credentials) {
      credentials = { project_id, user_id, roles: roles.split(/\s*,\s*/), is_admin_project: true };
      this.callers.set(key, credentials);
    }
    return Promise.resolve(credentials);
  }

  close(): Promise<void> {
    return Promise.resolve();
  }
}
