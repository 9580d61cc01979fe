import type { Identified } from '@deuteron/backends/ovn/engine';
import { readQosRules } from '@deuteron/model';
import { identifier, sql, type Session, type Sql } from '@deuteron/platform/database';
import { shapingsOf, type Shapings } from './rows.js';

export interface Governed extends Identified {
  readonly shapings: Shapings;
}

/** Finds the policies of one sort of object, which has its own or else that of its network. */
export class Policies {
  readonly #own: Sql;

  /** `objects` has each as `t`, and `networkId` is its network there. `bindings` names it in `column`. */
  constructor(
    private readonly objects: Sql,
    private readonly networkId: Sql,
    private readonly bindings: string,
    private readonly column: string,
  ) {
    this.#own = sql`LEFT JOIN ${identifier(bindings)} own ON own.${identifier(column)} = t.id`;
  }

  /** One cheap query, and a second round trip only where there is a policy. */
  async load(session: Session, ids: readonly string[]): Promise<Governed[]> {
    const rows = await session.rows<{ id: string; policy_id: string | null }>(sql`
      SELECT STRAIGHT_JOIN t.id, IFNULL(own.policy_id, inherited.policy_id) AS policy_id FROM ${this.objects} ${this.#own}
      LEFT JOIN qos_network_policy_bindings inherited ON inherited.network_id = ${this.networkId} WHERE t.id IN (${ids})`);
    const governed = rows.filter(({ policy_id }) => policy_id !== null);
    if (governed.length === 0) return [];
    const rulesOf = await readQosRules(
      session,
      governed.map(({ policy_id }) => policy_id),
    );
    return governed.map(({ id, policy_id }) => ({ id, shapings: shapingsOf(rulesOf(policy_id)) }));
  }

  /** What `qos_policy+` and `network_qos+` keys cover. */
  get dependsOn(): Record<string, (session: Session, ids: readonly string[]) => Promise<Identified[]>> {
    const heirsOf = (networkIds: Sql) => sql`
      SELECT t.id FROM ${this.objects} ${this.#own} WHERE ${this.networkId} IN (${networkIds}) AND own.policy_id IS NULL`;
    return {
      network_qos: (session, ids) => session.rows(heirsOf(sql`${ids}`)),
      qos_policy: (session, ids) =>
        session.rows(sql`
          SELECT ${identifier(this.column)} AS id FROM ${identifier(this.bindings)} WHERE policy_id IN (${ids})
          UNION ${heirsOf(sql`SELECT network_id FROM qos_network_policy_bindings WHERE policy_id IN (${ids})`)}`),
    };
  }
}
