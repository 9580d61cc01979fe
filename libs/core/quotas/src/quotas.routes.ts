import { randomUUID } from 'node:crypto';
import { ADMIN, either, MANAGER, replacing } from '@deuteron/core/resources';
import { QuotaRow } from '@deuteron/model';
import { Database, type Session, type Transaction } from '@deuteron/platform/database';
import {
  apiError,
  bool,
  HTTPBadRequest,
  int,
  list,
  object,
  parseInput,
  ProvidesRoutes,
  text,
  type ApiRequest,
  type Route,
  type RouteProvider,
  type Type,
} from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { Credit } from './credit.js';
import { LARGEST_LIMIT } from './options.js';
import { Quotas } from './quotas.js';
import { UNLIMITED, usageOf, type LimitedResource } from './resources.js';

const TenantQuotaNotFound = apiError(
  404,
  'TenantQuotaNotFound',
  (id: string) => `Quota for tenant ${id} could not be found: the project has the default limits already.`,
);
const QuotaMissingTenant = apiError(400, 'QuotaMissingTenant', () => 'The token has no project.');
const AdminRequired = apiError(403, 'AdminRequired', () => "Only an administrator may see another project's usage.");

type Limits = Record<string, number>;

const limitType = int(UNLIMITED, LARGEST_LIMIT);

function projectNamedBy(request: ApiRequest): string {
  return parseInput('the project', text(), request.param('project_id'));
}

function schemaUnder(key: string, type: Type): Route['response'] {
  return object({ [key]: type }).schema;
}

/** `/quotas`, where a project's id stands in for an object's and every project has limits, stored or not. */
@ProvidesRoutes()
@Injectable()
export class QuotaRoutes implements RouteProvider {
  readonly rules = {
    get_quota: replacing(ADMIN, either(ADMIN, MANAGER)),
    update_quota: ADMIN,
    delete_quota: ADMIN,
  };

  constructor(
    private readonly quotas: Quotas,
    private readonly db: Database,
  ) {}

  routes(): Route[] {
    const limits = this.#each(() => limitType);
    const usage = object({ limit: limitType, used: int(), reserved: int() });
    const change = object({ quota: object({}, { ...limits, force: bool(), check_limit: bool() }) });
    const response = schemaUnder('quota', object(limits));
    const reading = { method: 'GET', rule: 'get_quota', status: 200 } as const;
    return [
      {
        ...reading,
        path: 'quotas',
        response: schemaUnder('quotas', list(object({ ...limits, project_id: text(), tenant_id: text() }))),
        handle: async (request) => ({ quotas: await this.#list(request) }),
      },
      ...['tenant', 'project'].map((word): Route => ({
        ...reading,
        path: `quotas/${word}`,
        rule: null,
        response: schemaUnder(word, object({ [`${word}_id`]: text() })),
        handle: ({ caller: { projectId } }) =>
          projectId === null
            ? Promise.reject(new QuotaMissingTenant())
            : Promise.resolve({ [word]: { [`${word}_id`]: projectId } }),
      })),
      {
        ...reading,
        path: 'quotas/:project_id',
        response,
        handle: async (request) => {
          const projectId = this.#readable(request);
          return { quota: await this.db.autocommit((session) => this.#limitsOf(session, projectId)) };
        },
      },
      {
        ...reading,
        path: 'quotas/:project_id/default',
        response,
        handle: (request) => {
          this.#readable(request);
          return Promise.resolve({ quota: this.#limitsFrom([]) });
        },
      },
      {
        ...reading,
        path: 'quotas/:project_id/details',
        response: schemaUnder('quota', object(this.#each(() => usage))),
        handle: async (request) => ({ quota: await this.#details(request) }),
      },
      {
        method: 'PUT',
        path: 'quotas/:project_id',
        rule: 'update_quota',
        status: 200,
        request: change.schema,
        response,
        handle: async (request) => {
          const projectId = this.#permitted(request, 'update_quota');
          const { force = false, ...asked } = parseInput('the body', change, request.body).quota;
          return { quota: await this.db.transaction('update_quota', (tx) => this.#set(tx, projectId, asked, force)) };
        },
      },
      {
        method: 'DELETE',
        path: 'quotas/:project_id',
        rule: 'delete_quota',
        status: 204,
        handle: async (request) => {
          const projectId = this.#permitted(request, 'delete_quota');
          await this.db.transaction('delete_quota', (tx) => this.#reset(tx, projectId));
        },
      },
    ];
  }

  #permitted(request: ApiRequest, rule: string): string {
    const project_id = projectNamedBy(request);
    request.caller.enforce(rule, { project_id });
    return project_id;
  }

  /** Anyone may read their own project's limits. */
  #readable(request: ApiRequest): string {
    const projectId = projectNamedBy(request);
    return projectId === request.caller.projectId ? projectId : this.#permitted(request, 'get_quota');
  }

  #each<T>(valueOf: (resource: LimitedResource) => T): Record<string, T> {
    return Object.fromEntries(this.quotas.resources.map((resource) => [resource.name, valueOf(resource)]));
  }

  #limitsFrom(rows: readonly QuotaRow[]): Limits {
    return this.#each(
      ({ name, defaultLimit }) => rows.find(({ resource }) => resource === name)?.limit ?? defaultLimit,
    );
  }

  async #limitsOf(session: Session, project_id: string): Promise<Limits> {
    return this.#limitsFrom(await session.find(QuotaRow, { project_id }));
  }

  /** The projects that have a limit of their own. */
  async #list({ caller }: ApiRequest): Promise<unknown[]> {
    const own = { project_id: caller.projectId };
    caller.enforce('get_quota', own);
    const rows = await this.db.snapshot((session) => session.find(QuotaRow, caller.seesAllProjects ? {} : own));
    return [...Map.groupBy(rows, ({ project_id }) => project_id)].map(([project_id, stored]) => ({
      ...this.#limitsFrom(stored),
      project_id,
      tenant_id: project_id,
    }));
  }

  async #details(request: ApiRequest): Promise<unknown> {
    const { resources } = this.quotas;
    const projectId = projectNamedBy(request);
    if (projectId !== request.caller.projectId && !request.caller.isAdmin) throw new AdminRequired();
    const { limits, used } = await this.db.snapshot((session) =>
      allNamed({
        limits: this.#limitsOf(session, projectId),
        used: Promise.all(resources.map((each) => usageOf(session, each, projectId))),
      }),
    );
    // A create takes its quota in the transaction that stores it, so nothing is ever reserved.
    return this.#each((each) => ({ limit: limits[each.name], used: used[resources.indexOf(each)], reserved: 0 }));
  }

  async #set(tx: Transaction, project_id: string, asked: Record<string, unknown>, force: boolean): Promise<Limits> {
    for (const resource of this.quotas.resources) {
      const limit = asked[resource.name];
      if (typeof limit !== 'number') continue;
      const key = { project_id, resource: resource.name };
      const { used } = await tx.lock(new Credit(tx, resource, project_id).freeze(), () => ({
        used: usageOf(tx, resource, project_id),
        // The statements are sent in this order, so the new limit replaces the old one.
        removed: tx.delete(QuotaRow, key),
        stored: tx.insert(QuotaRow, [{ ...key, id: randomUUID(), limit }]),
      }));
      if (!force && limit > UNLIMITED && used > limit) {
        throw new HTTPBadRequest(
          `Quota limit ${limit} for ${resource.name} must be greater than or equal to already used ${used}, unless 'force' is true.`,
        );
      }
    }
    return this.#limitsOf(tx, project_id);
  }

  async #reset(tx: Transaction, project_id: string): Promise<void> {
    await tx.lock(this.quotas.resources.map((resource) => new Credit(tx, resource, project_id).freeze()));
    if ((await tx.delete(QuotaRow, { project_id })) === 0) throw new TenantQuotaNotFound(project_id);
  }
}
