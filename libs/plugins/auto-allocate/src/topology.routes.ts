import { ADMIN, either, MEMBER, OLD_OWNER, READER, replacing } from '@deuteron/core/resources';
import { Database } from '@deuteron/platform/database';
import {
  apiError,
  BadRequest,
  nonEmpty,
  object,
  parseInput,
  ProvidesRoutes,
  requestedFields,
  text,
  wrappedSchema,
  Writes,
  type ApiRequest,
  type Caller,
  type Route,
  type RouteProvider,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { Topologies } from './topologies.js';

const GET = 'get_auto_allocated_topology';
const DELETE = 'delete_auto_allocated_topology';

const NotAuthorized = apiError(403, 'NotAuthorized');
const projectId = nonEmpty(text(64));
const topology = object({ id: text(), project_id: text(), tenant_id: text() });

/** The path names a project, or says `None` for the caller's. */
function allowedProject(request: ApiRequest, rule: string): string {
  const { caller } = request;
  const named = request.param('project_id');
  const project_id = parseInput('the project', projectId, named === 'None' ? caller.projectId : named);
  if (!caller.isAdmin && project_id !== caller.projectId)
    throw new NotAuthorized("Only an administrator may ask for another project's topology.");
  caller.enforce(rule, { project_id });
  return project_id;
}

@ProvidesRoutes()
@Injectable()
export class TopologyRoutes implements RouteProvider {
  readonly rules = {
    [GET]: replacing(OLD_OWNER, either(ADMIN, READER)),
    [DELETE]: replacing(OLD_OWNER, either(ADMIN, MEMBER)),
  };

  constructor(
    private readonly topologies: Topologies,
    private readonly db: Database,
    private readonly writes: Writes,
  ) {}

  routes(): Route[] {
    const place = { path: 'auto-allocated-topology/:project_id', extension: 'auto-allocated-topology' } as const;
    return [
      {
        ...place,
        method: 'GET',
        rule: GET,
        status: 200,
        response: wrappedSchema('auto_allocated_topology', topology.schema),
        handle: (request) => this.#show(request),
      },
      { ...place, method: 'DELETE', rule: DELETE, status: 204, handle: (request) => this.#delete(request) },
    ];
  }

  async #show(request: ApiRequest): Promise<unknown> {
    const { caller } = request;
    const project_id = allowedProject(request, GET);
    const fields = requestedFields(request.query);
    if (fields && !fields.has('dry-run')) throw new BadRequest("The only value for 'fields' here is dry-run.");
    if (fields) await this.db.snapshot((session) => this.topologies.requirements(session, caller));
    const id = fields ? 'dry-run=pass' : await this.#networkOf(caller, project_id);
    return { auto_allocated_topology: { id, project_id, tenant_id: project_id } };
  }

  async #networkOf(caller: Caller, project_id: string): Promise<string> {
    const { topologies } = this;
    const { network_id } =
      (await this.db.snapshot((session) => topologies.find(session, project_id))) ??
      (await this.writes.create(
        GET,
        (tx) => topologies.ensure(tx, caller, project_id),
        async (tx, { built }) => {
          if (built) await topologies.remove(tx, caller, project_id);
        },
      ));
    return network_id;
  }

  async #delete(request: ApiRequest): Promise<void> {
    const project_id = allowedProject(request, DELETE);
    await this.writes.delete(DELETE, (tx) => this.topologies.remove(tx, request.caller, project_id));
  }
}
