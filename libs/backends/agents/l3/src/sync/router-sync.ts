import { L3Agents, type L3Agent } from '@deuteron/backends/agents/routers';
import { Dispatcher } from '@deuteron/bus';
import { DistributedBindings, Ports } from '@deuteron/core/ports';
import { DeviceOwner, DistributedPortBindingRow, isBound, Locks, PortRow } from '@deuteron/model';
import { Database, type Session, type Transaction } from '@deuteron/platform/database';
import { RemoteFailure } from '@deuteron/platform/messaging';
import { ApiError, EVERYTHING } from '@deuteron/platform/rest';
import { createLogger } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { AgentPort } from './agent-ports.js';
import { AgentRouters, type AgentRouter, type HostedRouter } from './agent-routers.js';

const log = createLogger('l3');

interface Rebinding {
  readonly id: string;
  readonly host: string;
}

const isDistributed = ({ device_owner }: AgentPort) => device_owner === DeviceOwner.distributedInterface;

function rebindingOf(port: AgentPort | undefined, host: string): Rebinding[] {
  if (!port) return [];
  const isThere = port['binding:host_id'] === host && (host === '' || isBound(port['binding:vif_type']));
  return isThere ? [] : [{ id: port.id, host }];
}

/** The ports of a VRRP router stay where they are while no host is active. */
function rebindingsOf({ router, centralHost }: HostedRouter, agent: L3Agent): Rebinding[] {
  const interfaces = router._interfaces.filter((port) => !isDistributed(port));
  const central = [router.gw_port, ...interfaces, ...router._snat_router_interfaces];
  return [
    ...rebindingOf(router._ha_interface, agent.host),
    ...(router.ha && centralHost === undefined ? [] : central.flatMap((port) => rebindingOf(port, centralHost ?? ''))),
  ];
}

/** Answers `sync_routers`. That call is also what binds a router's ports, so they follow the router to another host. */
@Injectable()
export class RouterSync {
  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly l3Agents: L3Agents,
    private readonly agentRouters: AgentRouters,
    private readonly ports: Ports,
    private readonly distributedBindings: DistributedBindings,
  ) {}

  async routersFor(host: string, ids?: readonly string[]): Promise<AgentRouter[]> {
    const { agent, hosted, unready } = await this.db.snapshot((session) => this.#survey(session, host, ids));
    if (unready.length === 0) return hosted.map(({ router }) => router);
    for (const each of unready) await this.#bind(agent, each);
    const current = await this.db.snapshot((session) => this.agentRouters.read(session, agent, ids));
    return current.map(({ router }) => router);
  }

  async #survey(session: Session, host: string, ids?: readonly string[]) {
    const agent = await this.l3Agents.onHost(session, host);
    // An empty answer would make the agent remove its routers.
    if (!agent) throw new RemoteFailure('AgentNotFoundByTypeHost', `No L3 agent has reported from ${host}.`);
    const hosted = await this.agentRouters.read(session, agent, ids);
    const port_id = hosted.flatMap(({ router }) => router._interfaces.filter(isDistributed).map(({ id }) => id));
    const bindings = await session.find(DistributedPortBindingRow, { port_id, host: agent.host });
    const boundHere = new Set(bindings.filter(({ vif_type }) => isBound(vif_type)).map((row) => row.port_id));
    const unready = hosted.filter(
      (each) =>
        rebindingsOf(each, agent).length > 0 ||
        each.router._interfaces.some((port) => isDistributed(port) && !boundHere.has(port.id)),
    );
    return { agent, hosted, unready };
  }

  /** A router whose ports are refused is still sent, and does not keep the host's other routers from it. */
  async #bind(agent: L3Agent, seen: HostedRouter): Promise<void> {
    try {
      await this.dispatcher.transaction('bind_router_ports', (tx) => this.#bindIn(tx, agent, seen));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      log.warn(`The ports of router ${seen.router.id} cannot be bound for ${agent.host}. ${error.message}`);
    }
  }

  /** The router is read again under its ports' locks, or a slow call from its former host could take them back. */
  async #bindIn(tx: Transaction, agent: L3Agent, seen: HostedRouter): Promise<void> {
    const ids = rebindingsOf(seen, agent).map(({ id }) => id);
    const routers = await tx.lock(Locks.exclusive(PortRow, ids), () =>
      this.agentRouters.read(tx, agent, [seen.router.id]),
    );
    const hosted = routers.find(({ router }) => router.id === seen.router.id);
    if (!hosted) return;
    for (const { id, host } of rebindingsOf(hosted, agent)) {
      const port = await this.ports.lockAndGet(tx, EVERYTHING, id);
      await this.ports.update(tx, EVERYTHING, port, { 'binding:host_id': host });
    }
    const distributed = hosted.router._interfaces.filter(isDistributed);
    if (distributed.length > 0) await this.distributedBindings.ensure(tx, distributed, agent.host);
  }
}
