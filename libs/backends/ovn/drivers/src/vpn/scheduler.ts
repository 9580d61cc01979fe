import { Locks, OvnAgentType, selectFrom } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { EVERYTHING } from '@deuteron/platform/rest';
import { Config } from '@deuteron/platform/runtime';
import { Routers } from '@deuteron/plugins/router';
import { VpnSchedulerOptions, ZONE_SCHEDULER, type VpnAgent } from '@deuteron/plugins/vpn';
import { Injectable } from '@nestjs/common';

const routerCounts = selectFrom('routervpnagentbindings')
  .select(({ fn }) => ['vpn_agent_id', fn.countAll().as('routers')])
  .groupBy('vpn_agent_id');

const liveAgentsByLoad = selectFrom('deuteron_ovn_agents as agent')
  .innerJoin('deuteron_chassis as chassis', 'chassis.name', 'agent.chassis')
  .leftJoin(routerCounts.as('hosted'), 'hosted.vpn_agent_id', 'agent.id')
  .select(['agent.id', 'agent.host', 'agent.alive', 'chassis.zones'])
  .where('agent.agent_type', '=', OvnAgentType.vpn)
  .where('agent.alive', '=', true)
  .where('chassis.alive', '=', true)
  .orderBy('hosted.routers')
  .orderBy('agent.host');

@Injectable()
export class VpnScheduler {
  readonly #zonesRequired: boolean;

  constructor(
    private readonly routers: Routers,
    config: Config,
  ) {
    this.#zonesRequired = config.get(VpnSchedulerOptions).vpn_scheduler_driver === ZONE_SCHEDULER;
  }

  /** The live agent with the fewest routers. Choices are made one at a time, so that a burst of services is spread too. */
  async choose(tx: Transaction, routerId: string): Promise<VpnAgent | undefined> {
    const { availability_zone_hints: hints } = await this.routers.get(tx, EVERYTHING, routerId);
    const agents = await tx.lock(Locks.named('vpn scheduler'), () => tx.rows(liveAgentsByLoad));
    if (hints.length === 0) return agents[0];
    const inZone = agents.find(({ zones }) => (JSON.parse(zones) as string[]).some((zone) => hints.includes(zone)));
    return inZone ?? (this.#zonesRequired ? undefined : agents[0]);
  }
}
