import { randomUUID } from 'node:crypto';
import { Quotas, type Admit } from '@deuteron/core/quotas';
import {
  deleteObjects,
  insertObjectRows,
  insertStandardAttributes,
  Locks,
  SecurityGroupRow,
  SecurityGroupRuleRow,
  selectFrom,
} from '@deuteron/model';
import {
  precompiled,
  sql,
  type Locking,
  type Session,
  type Sql,
  type SqlList,
  type Transaction,
} from '@deuteron/platform/database';
import type { Target } from '@deuteron/platform/policy';
import {
  HandlesResource,
  type Caller,
  type CreateBody,
  type CreateSteps,
  type Query,
  type ResourceHandler,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { SecurityGroupNotFound } from '../errors.js';
import { SecurityGroups } from '../groups/security-groups.js';
import { useSecurityGroups } from '../references.js';
import { ANYWHERE, checked, fingerprint, type Criteria } from './criteria.js';
import { readRules } from './read-rules.js';
import { useRemotes } from './remotes.js';
import {
  DuplicateSecurityGroupRuleInPost,
  SecurityGroupNotSingleGroupRules,
  SecurityGroupRuleExists,
  securityGroupRules,
  SecurityGroupRulesNotSingleProject,
  type Rule,
} from './rule.resource.js';

type NewRule = CreateBody<typeof securityGroupRules>;

function shared(
  rules: readonly NewRule[],
  attribute: 'security_group_id' | 'project_id',
  Mixed: new () => Error,
): string {
  const [value = '', ...others] = new Set(rules.map((rule) => rule[attribute]));
  if (others.length > 0) throw new Mixed();
  return value;
}

const similarRules = precompiled(
  (groupId: Sql<string>, firstPorts: SqlList<number>, remoteGroups: SqlList<string>, prefixes: SqlList<string>) =>
    selectFrom('securitygrouprules')
      .selectAll()
      .where('security_group_id', '=', groupId)
      .where(sql<number>`IFNULL(port_range_min, 1)`, 'in', firstPorts)
      .where(sql<string>`IFNULL(remote_group_id, '')`, 'in', remoteGroups)
      .where(sql<string>`IFNULL(remote_ip_prefix, '')`, 'in', prefixes),
);

const groupFacts = precompiled((id: Sql<string>) =>
  selectFrom('securitygroups as g')
    .select((eb) => [
      'g.project_id',
      eb
        .exists(
          eb
            .selectFrom('default_security_group as d')
            .select('d.project_id')
            .whereRef('d.security_group_id', '=', 'g.id'),
        )
        .as('is_default'),
    ])
    .where('g.id', '=', id),
);

/** Reads only the group's rules that could be the same as a new one. */
async function refuseDuplicates(session: Session, groupId: string, rules: readonly Criteria[]): Promise<void> {
  const wanted = new Set(rules.map(fingerprint));
  if (wanted.size < rules.length) throw new DuplicateSecurityGroupRuleInPost();
  const similar = await session.rows(
    similarRules(
      groupId,
      rules.map((rule) => rule.port_range_min ?? 1),
      rules.map((rule) => rule.remote_group_id ?? ''),
      [...ANYWHERE, '', ...rules.flatMap((rule) => rule.remote_ip_prefix ?? [])],
    ),
  );
  const existing = similar.find((rule) => wanted.has(fingerprint(rule)));
  if (existing) throw new SecurityGroupRuleExists(existing.id);
}

async function deleteRules(tx: Transaction, rules: readonly Rule[]): Promise<void> {
  const ids = rules.map(({ id }) => id);
  const groupIds = rules.map(({ security_group_id }) => security_group_id);
  await tx.lock(Locks.revise(SecurityGroupRow, groupIds), () => deleteObjects(tx, SecurityGroupRuleRow, ids));
}

@HandlesResource()
@Injectable()
export class RuleHandler implements ResourceHandler<typeof securityGroupRules, Admit> {
  readonly definition = securityGroupRules;
  readonly undoBulk = {
    lock: (ids: readonly string[]) => Locks.revise(SecurityGroupRuleRow, ids),
    delete: (tx: Transaction, _caller: Caller, rules: readonly Rule[]) => deleteRules(tx, rules),
  };

  constructor(
    private readonly groups: SecurityGroups,
    private readonly quotas: Quotas,
  ) {}

  beforeList(caller: Caller, filters: Query['filters']): Promise<void> {
    return this.groups.provideDefaultFor(caller, filters);
  }

  read(session: Session, query: Query): Promise<Rule[]> {
    return readRules(session, query);
  }

  lock(id: string): Locking {
    return Locks.revise(SecurityGroupRuleRow, [id]);
  }

  async policyFacts(session: Session, _caller: Caller, bodies: readonly NewRule[]): Promise<Target[]> {
    const id = shared(bodies, 'security_group_id', SecurityGroupNotSingleGroupRules);
    const group = await session.row(groupFacts(id));
    if (!group) throw new SecurityGroupNotFound(id);
    return bodies.map(() => ({
      'security_group:project_id': group.project_id,
      belongs_to_default_sg: Boolean(group.is_default),
    }));
  }

  readAhead(tx: Transaction, bodies: readonly NewRule[]): Promise<Admit> {
    return this.quotas.prepare(
      tx,
      'security_group_rule',
      bodies.map(({ project_id }) => project_id),
    );
  }

  async create(
    tx: Transaction,
    caller: Caller,
    bodies: readonly NewRule[],
    _parentId: string,
    { ahead: admit, readBack }: CreateSteps<Admit>,
  ): Promise<string[]> {
    const groupId = shared(bodies, 'security_group_id', SecurityGroupNotSingleGroupRules);
    const projectId = shared(bodies, 'project_id', SecurityGroupRulesNotSingleProject);
    const rules = bodies.map((body) => ({ ...checked(body), id: randomUUID() }));
    // With the group locked, the search for duplicates sees every rule that others have added.
    const { standardIds } = await tx.lock(Locks.revise(SecurityGroupRow, [groupId]), () => ({
      group: useSecurityGroups(tx, caller, projectId, [groupId]),
      remotes: useRemotes(tx, caller, projectId, rules),
      duplicates: refuseDuplicates(tx, groupId, rules),
      quota: admit(),
      standardIds: insertStandardAttributes(tx, SecurityGroupRuleRow, rules),
    }));
    const ids = rules.map(({ id }) => id);
    const inserted = insertObjectRows(tx, SecurityGroupRuleRow, rules, standardIds);
    readBack(ids);
    await inserted;
    return ids;
  }

  delete(tx: Transaction, _caller: Caller, rule: Rule): Promise<void> {
    return deleteRules(tx, [rule]);
  }
}
