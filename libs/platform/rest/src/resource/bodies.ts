import { mapYielding } from '@deuteron/platform/runtime';
import type { Caller } from '../caller.js';
import { HTTPBadRequest } from '../errors.js';
import { isRecord, parseInput, quoted, text } from '../types/index.js';
import type { Item } from './definition.js';
import type { Shape } from './shape.js';

function unwrap(body: unknown, key: string): Item {
  const content = isRecord(body) ? body[key] : undefined;
  if (!isRecord(content)) throw new HTTPBadRequest(`The body must be a JSON object with an object under '${key}'.`);
  return content;
}

function withOneProjectKey({ tenant_id, ...sent }: Item): Item {
  if (tenant_id === undefined) return sent;
  if (sent.project_id !== undefined && sent.project_id !== tenant_id) {
    throw new HTTPBadRequest("'project_id' and 'tenant_id' do not match.");
  }
  return { ...sent, project_id: parseInput('tenant_id', text(), tenant_id) };
}

function refuseUnknown(shape: Shape, sent: Item): void {
  const unknown = Object.keys(sent).filter((name) => !shape.attributes.has(name));
  if (unknown.length > 0)
    throw new HTTPBadRequest(
      `Unrecognized attribute(s) ${quoted(unknown.join(', '))} for a ${shape.definition.singular}.`,
    );
}

function parseValues(shape: Shape, sent: Item): Item {
  const parsed: Record<string, unknown> = {};
  for (const [name, { type }] of shape.attributes) {
    if (sent[name] !== undefined) parsed[name] = parseInput(name, type, sent[name]);
  }
  return parsed;
}

function withProject(shape: Shape, caller: Caller, sent: Item): Item {
  if (!shape.attributes.get('project_id')?.create) return sent;
  const { project_id = caller.projectId } = sent;
  if (project_id !== caller.projectId && !caller.authority.canSetProjectId) {
    throw new HTTPBadRequest("Only an administrator may name a 'project_id' other than that of their token.");
  }
  if (sent.project_id !== undefined || shape.attributes.get('project_id')?.create !== 'required') return sent;
  if (project_id === null)
    throw new HTTPBadRequest("The token has no project, so the request must name a 'project_id'.");
  return { ...sent, project_id };
}

function parseNewObject(shape: Shape, caller: Caller, content: Item): Item {
  const sent = withProject(shape, caller, withOneProjectKey(content));
  refuseUnknown(shape, sent);
  for (const [name, { create }] of shape.attributes) {
    if (create === undefined && name in sent)
      throw new HTTPBadRequest(`Attribute '${name}' cannot be set in a create.`);
    if (create === 'required' && !(name in sent))
      throw new HTTPBadRequest(`Required attribute '${name}' not specified.`);
  }
  return { ...shape.defaults, ...parseValues(shape, sent) };
}

export interface CreateRequest {
  readonly bulk: boolean;
  readonly bodies: readonly Item[];
}

/** `maxBulk` is 0 where only single objects may be created. */
export async function parseCreate(
  shape: Shape,
  caller: Caller,
  body: unknown,
  maxBulk: number,
): Promise<CreateRequest> {
  const { singular, plural } = shape.definition;
  const many = isRecord(body) ? body[plural] : undefined;
  const single = many === undefined || (plural === singular && !Array.isArray(many));
  if (single) return { bulk: false, bodies: [parseNewObject(shape, caller, unwrap(body, singular))] };
  if (maxBulk === 0) throw new HTTPBadRequest('Bulk creation is turned off by allow_bulk.');
  if (!Array.isArray(many) || many.length === 0 || many.length > maxBulk) {
    throw new HTTPBadRequest(`'${plural}' must be a list of 1 to ${maxBulk} objects.`);
  }
  const contents = many.map((item: unknown) =>
    unwrap(isRecord(item) && singular in item ? item : { [singular]: item }, singular),
  );
  return { bulk: true, bodies: await mapYielding(contents, (content) => parseNewObject(shape, caller, content)) };
}

export function parseUpdate(shape: Shape, body: unknown): Item {
  const sent = withOneProjectKey(unwrap(body, shape.definition.singular));
  refuseUnknown(shape, sent);
  const fixed = Object.keys(sent).find((name) => !shape.attributes.get(name)?.update);
  if (fixed !== undefined) throw new HTTPBadRequest(`Cannot update read-only attribute ${fixed}.`);
  return parseValues(shape, sent);
}
