import { Locks, OvnAgentType } from '@deuteron/model';
import { sql, type Transaction } from '@deuteron/platform/database';
import { EVERYTHING } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Routers } from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import { VpnSchedulerOptions, ZONE_SCHEDULER } from '../options.js';
import type { VpnAgent } from './bindings.js';

@Injectable()
export class VpnScheduler {
  readonly #zonesBind: boolean;

  constructor(
    private readonly routers: Routers,
    config: Config,
  ) {
    this.#zonesBind = config.get(VpnSchedulerOptions).vpn_scheduler_driver === ZONE_SCHEDULER;
  }

  /** The live agent with the fewest routers. Choices take turns, so that a burst of services is spread too. */
  async choose(tx: Transaction, routerId: string): Promise<VpnAgent | undefined> {
    const { availability_zone_hints: hints } = await this.routers.get(tx, EVERYTHING, routerId);
    const [, agents] = await Promise.all([
      tx.lock(Locks.named('vpn scheduler')),
      tx.rows<VpnAgent & { zones: string }>(sql`
        SELECT agent.id, agent.host, agent.alive, chassis.zones
        FROM deuteron_ovn_agents agent JOIN deuteron_chassis chassis ON chassis.name = agent.chassis
        LEFT JOIN (SELECT vpn_agent_id, COUNT(*) AS routers FROM routervpnagentbindings GROUP BY vpn_agent_id) hosted
          ON hosted.vpn_agent_id = agent.id
        WHERE agent.agent_type = ${OvnAgentType.vpn} AND agent.alive AND chassis.alive
        ORDER BY hosted.routers, agent.host`),
    ]);
    if (hints.length === 0) return agents[0];
    const inZone = agents.find(({ zones }) => (JSON.parse(zones) as string[]).some((zone) => hints.includes(zone)));
    return inZone ?? (this.#zonesBind ? undefined : agents[0]);
  }
}
