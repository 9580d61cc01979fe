import { runsDistributed, takesBindings, type L3Agent } from './l3-agents.js';
import type { HostedRouter } from './modes.js';

export type Candidate = L3Agent & { readonly routers: number };

export function canHost(agent: L3Agent, router: HostedRouter): boolean {
  return (
    takesBindings(agent) &&
    (runsDistributed(agent) || !router.distributed) &&
    (agent.takesInternalRouters || router.hasGateway)
  );
}

/** Up to `count` more hosts for a router: in the zones that have the fewest of its hosts, and with the fewest routers. */
export function chooseAgents(
  router: HostedRouter,
  candidates: readonly Candidate[],
  hosts: readonly L3Agent[],
  count: number,
): Candidate[] {
  const willing = candidates.filter(
    (agent) =>
      agent.alive &&
      agent.admin_state_up &&
      canHost(agent, router) &&
      (router.zones.length === 0 || router.zones.includes(agent.availability_zone ?? '')) &&
      !hosts.some(({ id }) => id === agent.id),
  );
  const chosen: Candidate[] = [];
  const crowding = ({ availability_zone }: L3Agent) =>
    [...hosts, ...chosen].filter((each) => each.availability_zone === availability_zone).length;
  while (chosen.length < count) {
    const best = willing.sort((a, b) => crowding(a) - crowding(b) || a.routers - b.routers).shift();
    if (!best) break;
    chosen.push(best);
  }
  return chosen;
}
