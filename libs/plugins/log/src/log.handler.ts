import { randomUUID } from 'node:crypto';
import { Quotas } from '@deuteron/core/quotas';
import { Listing } from '@deuteron/core/resources';
import { SecurityGroupNotFound, useSecurityGroups } from '@deuteron/core/security-groups';
import {
  insertObjects,
  Locks,
  LogRow,
  PortBindingRow,
  PortRow,
  SecurityGroupMemberRow,
  SecurityGroupRow,
  updateObject,
} from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import {
  HandlesResource,
  PolicyNotAuthorized,
  queryInMemory,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
  type UpdateBody,
  type View,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { deleteLogs, isCloudWide, syncCovered } from './coverage.js';
import {
  InvalidResourceConstraint,
  LOGGABLE_TYPES,
  loggableResources,
  LoggingTypeNotSupported,
  logs,
  ResourceNotFound,
  TargetResourceNotFound,
  type Log,
} from './log.resource.js';

type NewLog = CreateBody<typeof logs>;

const listing = new Listing({ entity: LogRow });

function passesAcls({ vif_type, vnic_type }: PortBindingRow): boolean {
  const unbound = ['unbound', 'binding_failed'].includes(vif_type);
  return unbound ? vnic_type === 'normal' : ['ovs', 'vhostuser'].includes(vif_type);
}

/** The new revision keeps the group from being deleted until the log is there to go with it. */
async function lockGroup(tx: Transaction, caller: Caller, id: string): Promise<SecurityGroupRow | undefined> {
  try {
    const [group] = await tx.lock(Locks.revise(SecurityGroupRow, [id]), () =>
      useSecurityGroups(tx, caller, caller.projectId, [id]),
    );
    return group;
  } catch (error) {
    throw error instanceof SecurityGroupNotFound ? new ResourceNotFound(id) : error;
  }
}

async function lockPort(tx: Transaction, caller: Caller, id: string): Promise<void> {
  const { port, binding } = await tx.lock(Locks.revise(PortRow, [id]), () => ({
    port: tx.findOne(PortRow, { id }),
    binding: tx.findOne(PortBindingRow, { port_id: id, status: 'ACTIVE' }),
  }));
  if (!port || !(caller.seesAllProjects || port.project_id === caller.projectId)) throw new TargetResourceNotFound(id);
  if (binding && !passesAcls(binding)) throw new LoggingTypeNotSupported(id);
}

async function checkScope(tx: Transaction, caller: Caller, log: NewLog): Promise<void> {
  const { resource_id: security_group_id, target_id: port_id } = log;
  if (isCloudWide(log) && !caller.isAdmin) {
    throw new PolicyNotAuthorized(
      'A log with neither resource_id nor target_id covers every project, so only an administrator may create one.',
    );
  }
  const group = security_group_id === null ? undefined : await lockGroup(tx, caller, security_group_id);
  if (group && port_id === null && group.project_id !== caller.projectId && !caller.seesAllProjects) {
    throw new PolicyNotAuthorized(
      `Security group ${group.id} is only shared with you: name a port of your own as the log's target_id.`,
    );
  }
  if (port_id === null) return;
  await lockPort(tx, caller, port_id);
  if (security_group_id !== null && !(await tx.findOne(SecurityGroupMemberRow, { port_id, security_group_id })))
    throw new InvalidResourceConstraint(security_group_id, port_id);
}

@HandlesResource()
@Injectable()
export class LogHandler implements ResourceHandler<typeof logs> {
  readonly definition = logs;

  constructor(private readonly quotas: Quotas) {}
  readonly undoBulk = {
    lock: (ids: readonly string[]) => Locks.revise(LogRow, ids),
    delete: (tx: Transaction, _caller: Caller, made: readonly Log[]) =>
      deleteLogs(tx, { id: made.map(({ id }) => id) }),
  };

  read(session: Session, query: Query): Promise<Log[]> {
    return listing.rows(session, query);
  }

  lock(id: string): Locking {
    return Locks.revise(LogRow, [id]);
  }

  async create(tx: Transaction, caller: Caller, bodies: readonly NewLog[]): Promise<string[]> {
    await this.quotas.admitWithoutQuota(
      tx,
      LogRow,
      bodies.map(({ project_id }) => project_id),
    );
    for (const body of bodies) await checkScope(tx, caller, body);
    const made = bodies.map((body) => ({ ...body, id: randomUUID() }));
    await Promise.all([insertObjects(tx, LogRow, made), syncCovered(tx, made)]);
    return made.map(({ id }) => id);
  }

  async update(tx: Transaction, _caller: Caller, log: Log, patch: UpdateBody<typeof logs>): Promise<void> {
    await Promise.all([updateObject(tx, LogRow, log.id, patch), patch.enabled !== undefined && syncCovered(tx, [log])]);
  }

  delete(tx: Transaction, _caller: Caller, { id }: Log): Promise<void> {
    return deleteLogs(tx, { id });
  }
}

@HandlesResource()
@Injectable()
export class LoggableResourceHandler implements ResourceHandler<typeof loggableResources> {
  readonly definition = loggableResources;

  read(_session: Session, query: Query): Promise<View<typeof loggableResources>[]> {
    // The rule admits a project's managers, so each type counts as belonging to whoever asks.
    const types = LOGGABLE_TYPES.map((type) => ({ type, project_id: query.viewer.projectId }));
    return Promise.resolve(queryInMemory(types, query, 'type'));
  }
}
