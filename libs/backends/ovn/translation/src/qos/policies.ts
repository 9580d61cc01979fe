import type { DependsOn, Identified } from '@deuteron/backends/ovn/engine';
import { readQosRules, selectFrom } from '@deuteron/model';
import { precompiled, STRAIGHT_JOIN, type Session, type SqlList } from '@deuteron/platform/database';
import type { AliasedExpression } from 'kysely';
import { shapingsOf, type Shapings } from './rows.js';

export interface ObjectPolicy extends Identified {
  readonly shapings: Shapings;
}

/** Every object of one type, with its network and its own policy. MariaDB merges it into the query that uses it. */
type Objects = AliasedExpression<{ id: string; network_id: string; policy_id: string | null }, 'object'>;

/** Finds the policies of one type of object, which has its own or else that of its network. */
export class Policies {
  readonly #effectivePolicies = precompiled((ids: SqlList<string>) =>
    selectFrom(this.objects)
      .modifyFront(STRAIGHT_JOIN)
      .leftJoin('qos_network_policy_bindings as inherited', 'inherited.network_id', 'object.network_id')
      .select((eb) => ['object.id', eb.fn.coalesce('object.policy_id', 'inherited.policy_id').as('policy_id')])
      .where('object.id', 'in', ids),
  );

  constructor(private readonly objects: Objects) {}

  /** One cheap query, and a second round trip only where there is a policy. */
  async load(session: Session, ids: readonly string[]): Promise<ObjectPolicy[]> {
    const rows = await session.rows(this.#effectivePolicies(ids));
    const withPolicy = rows.filter(({ policy_id }) => policy_id !== null);
    if (withPolicy.length === 0) return [];
    const rulesOf = await readQosRules(
      session,
      withPolicy.map(({ policy_id }) => policy_id),
    );
    return withPolicy.map(({ id, policy_id }) => ({ id, shapings: shapingsOf(rulesOf(policy_id)) }));
  }

  /** What `qos_policy+` and `network_qos+` keys cover. */
  get dependsOn(): DependsOn {
    const all = selectFrom(this.objects).select('object.id');
    const inheriting = all.where('object.policy_id', 'is', null);
    return {
      network_qos: (session, ids) => session.rows(inheriting.where('object.network_id', 'in', ids)),
      qos_policy(session, ids) {
        const networkIds = selectFrom('qos_network_policy_bindings').select('network_id').where('policy_id', 'in', ids);
        return session.rows(
          all.where('object.policy_id', 'in', ids).union(inheriting.where('object.network_id', 'in', networkIds)),
        );
      },
    };
  }
}
