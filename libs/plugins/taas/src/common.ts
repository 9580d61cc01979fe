/** What services, flows and mirrors have in common. */
import { PortNotFound, type Port, type Ports } from '@deuteron/core/ports';
import { LimitOption, Limits } from '@deuteron/core/quotas';
import { ADMIN, either, MEMBER, nameAttribute, OLD_OWNER, ownedAttributes, replacing } from '@deuteron/core/resources';
import { Locks, PortRow } from '@deuteron/model';
import type { Entity, Transaction } from '@deuteron/platform/database';
import type { PolicyRules } from '@deuteron/platform/policy';
import { apiError, BadRequest, byIds, nullable, text, type Viewer } from '@deuteron/platform/rest';
import { Section } from '@deuteron/platform/runtime';
import type { TapBackend } from './backend.js';

@Section('deuteron')
export class TapLimits extends Limits {
  @LimitOption('tap services in a project')
  max_tap_services = 10;

  @LimitOption('tap flows in a project')
  max_tap_flows = 256;

  @LimitOption('tap mirrors in a project')
  max_tap_mirrors = 64;
}

export const searchable = { filter: true, sort: true } as const;

export function commonAttributes(longestDescription: number) {
  const type = text(longestDescription);
  return {
    ...ownedAttributes,
    ...nameAttribute,
    description: { type, view: nullable(type), create: { default: '' }, update: true, ...searchable },
  } as const;
}

export const WRITER = either(ADMIN, MEMBER);

/** As upstream has them for services and flows, which a reader cannot see. */
export function membersOnly(singular: string): PolicyRules {
  const verbs = ['create', 'get', 'update', 'delete'];
  return Object.fromEntries(verbs.map((verb) => [`${verb}_${singular}`, replacing(OLD_OWNER, WRITER)]));
}

const PortDoesNotBelongToTenant = apiError(
  403,
  'PortDoesNotBelongToTenant',
  (id: string) => `Port ${id} belongs to another project than the tap.`,
);

/** Reads the ports under a lock that keeps them from being deleted, and returns a getter that refuses a missing one. */
export async function lockPorts(
  tx: Transaction,
  ports: Ports,
  viewer: Viewer,
  ids: readonly string[],
): Promise<(id: string) => Port> {
  const found = await tx.lock(Locks.exclusive(PortRow, ids), () => ports.read(tx, byIds(viewer, ids)));
  const byId = new Map(found.map((port) => [port.id, port]));
  return (id) => {
    const port = byId.get(id);
    if (!port) throw new PortNotFound(id);
    return port;
  };
}

/** A network's owner sees other projects' ports on it, and must not see their traffic. */
export function checkOwner(port: Port, projectId: string): void {
  if (port.project_id !== projectId) throw new PortDoesNotBelongToTenant(port.id);
}

export function checkServed(backend: TapBackend | undefined, port: Port, kind: 'service' | 'flow' | 'mirror'): void {
  const objection = backend?.objectionTo(port, kind);
  if (objection) throw new BadRequest(`Port ${port.id} cannot have a tap ${kind}: ${objection}.`);
}

/** Locks and checks each project's total, before the new rows are stored. */
export async function checkTotals(
  tx: Transaction,
  limits: TapLimits,
  name: Extract<keyof TapLimits, `max_${string}`>,
  entity: Entity<{ project_id: string | null }>,
  added: readonly { project_id: string }[],
): Promise<void> {
  for (const [project_id, { length }] of Map.groupBy(added, (each) => each.project_id))
    await limits.checkInProject(tx, name, project_id, length, () => tx.count(entity, { project_id }));
}
