import { Dispatcher } from '@deuteron/bus';
import { L3AgentBindingRow, Locks, recordChange, RouterRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { apiError } from '@deuteron/platform/rest';
import { RouterNotFound, type RouterHostChange } from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import { canHost } from './choose-agents.js';
import { HostChanges } from './host-changes.js';
import { L3Agents, runsDistributed, takesBindings, type L3Agent } from './l3-agents.js';
import { readHostedRouter, type HostedRouter } from './modes.js';
import { RouterBindings } from './router-bindings.js';

const FOLLOWS_PORTS = 'A distributed router runs there while that host has ports on its subnets.';

const InvalidL3Agent = apiError(404, 'InvalidL3Agent', (id: string, reason: string) => `Agent ${id} ${reason}.`);
const CannotAssign = apiError(
  409,
  'DVRL3CannotAssignToDvrAgent',
  ({ id, mode }: L3Agent) => `Agent ${id} is in ${mode} mode, and is given no router by hand. ${FOLLOWS_PORTS}`,
);
const CannotRemove = apiError(
  409,
  'DVRL3CannotRemoveFromDvrAgent',
  ({ id, mode }: L3Agent) => `Agent ${id} is in ${mode} mode, and loses no router by hand. ${FOLLOWS_PORTS}`,
);
const RouterL3AgentMismatch = apiError(
  409,
  'RouterL3AgentMismatch',
  (router: string, agent: string) => `Router ${router} is distributed, and agent ${agent} is in legacy mode.`,
);
const RouterHostedByL3Agent = apiError(
  409,
  'RouterHostedByL3Agent',
  (router: string, agent: string) => `Router ${router} is already hosted by agent ${agent}: remove it there first.`,
);

/** The router's agents once this one is among them. An administrator may overrule its zones and the limit on hosts. */
function withAgent(router: HostedRouter, bound: readonly string[], agent: L3Agent): readonly string[] {
  if (!takesBindings(agent)) throw new CannotAssign(agent);
  if (router.distributed && !runsDistributed(agent)) throw new RouterL3AgentMismatch(router.id, agent.id);
  if (!agent.serves) throw new InvalidL3Agent(agent.id, 'is disabled');
  if (!canHost(agent, router)) throw new InvalidL3Agent(agent.id, 'takes only routers that have a gateway');
  if (bound.includes(agent.id)) return bound;
  if (bound[0] !== undefined && !router.ha) throw new RouterHostedByL3Agent(router.id, bound[0]);
  return [...bound, agent.id];
}

function withoutAgent(bound: readonly string[], agent: L3Agent): readonly string[] {
  if (!takesBindings(agent)) throw new CannotRemove(agent);
  return bound.filter((id) => id !== agent.id);
}

/** Adding a router to an agent that has it, or removing it from one that has not, succeeds and changes nothing. */
@Injectable()
export class ManualScheduling {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly agents: L3Agents,
    private readonly bindings: RouterBindings,
    private readonly changes: HostChanges,
  ) {}

  change(change: RouterHostChange): Promise<void> {
    return this.dispatcher.transaction(`${change.action}_router_agent`, (tx) => this.#apply(tx, change));
  }

  async #apply(tx: Transaction, { action, routerId, agentId }: RouterHostChange): Promise<void> {
    const { router, agents, bindings } = await tx.lock(Locks.exclusive(RouterRow, [routerId]), () => ({
      router: readHostedRouter(tx, routerId),
      agents: this.agents.byId(tx),
      bindings: tx.find(L3AgentBindingRow, { router_id: routerId }),
    }));
    const agent = agents.get(agentId);
    if (!router) throw new RouterNotFound(routerId);
    if (!agent) throw new InvalidL3Agent(agentId, 'is not an L3 agent');
    const bound = bindings.map(({ l3_agent_id }) => l3_agent_id);
    const wanted = action === 'add' ? withAgent(router, bound, agent) : withoutAgent(bound, agent);
    if (wanted.length === bound.length) return;
    await this.changes.following(tx, router, () => this.bindings.set(tx, router, wanted));
    // A host that keeps a distributed router for its own ports must hear that it has gained or lost the SNAT role.
    recordChange(tx, 'router', [routerId]);
  }
}
