import { randomUUID } from 'node:crypto';
import { Dispatcher } from '@deuteron/bus';
import { Quotas } from '@deuteron/core/quotas';
import {
  DefaultSecurityGroupRow,
  insertObjects,
  SecurityGroupRow,
  SecurityGroupRuleRow,
  selectFrom,
  type NewObject,
} from '@deuteron/model';
import {
  Database,
  DuplicateKey,
  LostRace,
  precompiled,
  type Session,
  type Sql,
  type Transaction,
} from '@deuteron/platform/database';
import { isStorable, type Caller, type Query } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { Criteria } from '../rules/criteria.js';

export const DEFAULT_GROUP_NAME = 'default';

/** As a default rule's remote group: the group that the rule is copied into. */
export const PARENT_GROUP = 'PARENT';

export interface NewGroup {
  readonly project_id: string;
  readonly name: string;
  readonly description: string;
  readonly stateful?: boolean;
}

type Stored = NewGroup & NewObject<SecurityGroupRow>;

/** The project's own setting, else the cloud's, else stateful. */
async function statefulByDefault(session: Session, projectId: string): Promise<boolean> {
  const setting = await session.row(
    selectFrom('security_groups_default_statefulness')
      .select('stateful')
      .where((eb) => eb.or([eb('project_id', '=', projectId), eb('project_id', 'is', null)]))
      .orderBy((eb) => eb('project_id', 'is', null))
      .limit(1),
  );
  return setting?.stateful ?? true;
}

/** Default rules have no foreign keys, so one may name a remote that has since been deleted. It would match nothing. */
function templatesFor(session: Session, use: 'default' | 'other'): Promise<Criteria[]> {
  return session.rows(
    selectFrom('securitygroupdefaultrules as t')
      .selectAll()
      .where(use === 'default' ? 'used_in_default_sg' : 'used_in_non_default_sg', '=', true)
      .where((eb) =>
        eb.or([
          eb('remote_group_id', 'is', null),
          eb('remote_group_id', '=', PARENT_GROUP),
          eb.exists(eb.selectFrom('securitygroups as g').select('g.id').whereRef('g.id', '=', 't.remote_group_id')),
        ]),
      )
      .where((eb) =>
        eb.or([
          eb('remote_address_group_id', 'is', null),
          eb.exists(
            eb.selectFrom('address_groups as g').select('g.id').whereRef('g.id', '=', 't.remote_address_group_id'),
          ),
        ]),
      ),
  );
}

/** The table's key ignores case, so this comparison does too, by having the column on the right. */
const defaultGroupOf = precompiled((projectId: Sql<string>) =>
  selectFrom('default_security_group').select('security_group_id').whereRef(projectId, '=', 'project_id'),
);

function copyInto(group: Stored, template: Criteria): NewObject<SecurityGroupRuleRow> {
  return {
    ...template,
    id: randomUUID(),
    description: null,
    project_id: group.project_id,
    security_group_id: group.id,
    remote_group_id: template.remote_group_id === PARENT_GROUP ? group.id : template.remote_group_id,
  };
}

/** Makes groups with their first rules, among them each project's default group. */
@Injectable()
export class SecurityGroups {
  readonly #defaults = new WeakMap<Transaction, Map<string, Promise<string>>>();

  constructor(
    private readonly quotas: Quotas,
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
  ) {}

  /** The id of the project's default group, which is made on first use and whatever the quota. */
  defaultOf(tx: Transaction, projectId: string): Promise<string> {
    const known = this.#defaults.get(tx) ?? new Map<string, Promise<string>>();
    const key = projectId.toLowerCase().trimEnd();
    const id = known.get(key) ?? this.#findOrMakeDefault(tx, projectId);
    this.#defaults.set(tx, known.set(key, id));
    return id;
  }

  /** Clients find a new project's default group by listing, so a list of groups or rules makes it. */
  async provideDefaultFor(caller: Caller, filters: Query['filters']): Promise<void> {
    const project_id = filters.project_id?.[0] ?? caller.projectId;
    if (typeof project_id !== 'string' || project_id === '' || project_id.length > 255 || !isStorable(project_id))
      return;
    if (!caller.allows('create_default_security_group', { project_id })) return;
    if (await this.db.autocommit((session) => session.findOne(DefaultSecurityGroupRow, { project_id }))) return;
    await this.dispatcher.transaction('create_default_security_group', (tx) => this.defaultOf(tx, project_id));
  }

  async create(tx: Transaction, requested: readonly NewGroup[]): Promise<string[]> {
    const projectIds = requested.map(({ project_id }) => project_id);
    const { templates, groups } = await allNamed({
      templates: templatesFor(tx, 'other'),
      groups: Promise.all(requested.map((group) => this.#complete(tx, group))),
      defaults: Promise.all(projectIds.map((projectId) => this.defaultOf(tx, projectId))),
    });
    await this.quotas.admit(tx, 'security_group', projectIds);
    await this.quotas.admit(
      tx,
      'security_group_rule',
      templates.flatMap(() => projectIds),
    );
    await this.#insert(tx, groups, templates);
    return groups.map(({ id }) => id);
  }

  async #findOrMakeDefault(tx: Transaction, project_id: string): Promise<string> {
    const existing = await tx.row(defaultGroupOf(project_id));
    if (existing) return existing.security_group_id;

    const { templates, group } = await allNamed({
      templates: templatesFor(tx, 'default'),
      group: this.#complete(tx, { project_id, name: DEFAULT_GROUP_NAME, description: 'Default security group' }),
    });
    await this.#insert(tx, [group], templates);
    try {
      await tx.insert(DefaultSecurityGroupRow, [{ project_id, security_group_id: group.id }]);
    } catch (error) {
      throw error instanceof DuplicateKey ? new LostRace('another request made the default group') : error;
    }
    return group.id;
  }

  async #complete(session: Session, group: NewGroup): Promise<Stored> {
    const stateful = group.stateful ?? (await statefulByDefault(session, group.project_id));
    return { ...group, id: randomUUID(), stateful };
  }

  async #insert(tx: Transaction, groups: Stored[], templates: readonly Criteria[]): Promise<void> {
    await insertObjects(tx, SecurityGroupRow, groups);
    const rules = groups.flatMap((group) => templates.map((template) => copyInto(group, template)));
    await insertObjects(tx, SecurityGroupRuleRow, rules);
  }
}
