import { randomUUID } from 'node:crypto';
import { Listing } from '@deuteron/core/resources';
import { DefaultSecurityGroupRuleRow, deleteObjects, insertObjects, Locks } from '@deuteron/model';
import type { Locking, Session, Transaction } from '@deuteron/platform/database';
import {
  HandlesResource,
  type Caller,
  type CreateBody,
  type Query,
  type ResourceHandler,
} from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { checked, fingerprint } from '../rules/criteria.js';
import { useRemotes } from '../rules/remotes.js';
import { defaultRules, DefaultSecurityGroupRuleExists, type DefaultRule } from './default-rule.resource.js';

type Template = Omit<DefaultSecurityGroupRuleRow, 'standard_attr_id'>;

const listing = new Listing({ entity: DefaultSecurityGroupRuleRow });

/** The same rule may be given once to default groups, and once to the others. */
function refuseDuplicates(existing: readonly Template[], added: readonly Template[]): void {
  for (const use of ['used_in_default_sg', 'used_in_non_default_sg'] as const) {
    const ids = new Map(existing.filter((rule) => rule[use]).map((rule) => [fingerprint(rule), rule.id]));
    for (const rule of added.filter((each) => each[use])) {
      const twin = ids.get(fingerprint(rule));
      if (twin !== undefined) throw new DefaultSecurityGroupRuleExists(twin);
      ids.set(fingerprint(rule), 'of this request');
    }
  }
}

@HandlesResource()
@Injectable()
export class DefaultRuleHandler implements ResourceHandler<typeof defaultRules> {
  readonly definition = defaultRules;

  read(session: Session, query: Query): Promise<DefaultRule[]> {
    return listing.rows(session, query);
  }

  lock(id: string): Locking {
    return Locks.revise(DefaultSecurityGroupRuleRow, [id]);
  }

  async create(tx: Transaction, caller: Caller, bodies: readonly CreateBody<typeof defaultRules>[]): Promise<string[]> {
    const rules = bodies.map((body) => ({ ...checked(body), id: randomUUID() }));
    const { existing } = await tx.lock(Locks.named('default_security_group_rules'), () => ({
      existing: tx.find(DefaultSecurityGroupRuleRow),
      remotes: useRemotes(tx, caller, caller.projectId, rules),
    }));
    refuseDuplicates(existing, rules);
    await insertObjects(tx, DefaultSecurityGroupRuleRow, rules);
    return rules.map(({ id }) => id);
  }

  delete(tx: Transaction, _caller: Caller, { id }: DefaultRule): Promise<void> {
    return deleteObjects(tx, DefaultSecurityGroupRuleRow, [id]);
  }
}
