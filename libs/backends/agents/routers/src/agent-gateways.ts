import { randomUUID } from 'node:crypto';
import { Ports } from '@deuteron/core/ports';
import { AgentGatewayRow, DeviceOwner, Locks, selectFrom, storedBinding, tellAgents } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { EVERYTHING, type Viewer } from '@deuteron/platform/rest';
import {
  routerPortsOf,
  RouterStorageHooks,
  type RouterMode,
  type RouterPort,
  type RouterPortsChange,
} from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import type { L3Agent } from './l3-agents.js';

/** A named lock is never deleted, so networks share 4,096. */
const lockOf = (networkId: string) => Locks.named(`agent gateways ${networkId.slice(0, 3).toLowerCase()}`);

const externalNetworksOf = (routerPorts: readonly RouterPort[]) =>
  new Set(routerPorts.filter(({ isGateway }) => isGateway).map(({ network_id }) => network_id));

export function agentGatewaysOn(session: Session, networkId: string) {
  return session.rows(
    selectFrom('ports')
      .leftJoin('ml2_port_bindings as binding', 'binding.port_id', 'ports.id')
      .select(['ports.id', 'ports.network_id', 'ports.device_id', storedBinding('binding', 'host').as('host')])
      .where('ports.network_id', '=', networkId)
      .where('ports.device_owner', '=', DeviceOwner.floatingIpAgentGateway),
  );
}

async function hasDistributedRouter(session: Session, networkId: string): Promise<boolean> {
  const router = await session.row(
    selectFrom('ports')
      .innerJoin('routerports as rp', 'rp.port_id', 'ports.id')
      .innerJoin('router_extra_attributes as extra', 'extra.router_id', 'rp.router_id')
      .select('rp.router_id')
      .where('ports.network_id', '=', networkId)
      .where('ports.device_owner', '=', DeviceOwner.routerGateway)
      .where('extra.distributed', '=', true)
      .limit(1),
  );
  return router !== undefined;
}

/**
 * The ports through which the floating IPs of distributed routers leave a host: one for each L3 agent and external
 * network. They are deleted when the last distributed router leaves that network.
 */
@Injectable()
export class AgentGateways extends RouterStorageHooks {
  constructor(private readonly ports: Ports) {
    super();
  }

  /** Resolves to the port's id, unless no router needs one. */
  async ensure(tx: Transaction, agent: L3Agent, network_id: string): Promise<string | undefined> {
    const { existing, needed } = await tx.lock(lockOf(network_id), () => ({
      existing: agentGatewaysOn(tx, network_id),
      needed: hasDistributedRouter(tx, network_id),
    }));
    const own = existing.find(({ device_id }) => device_id === agent.id);
    if (own?.host === agent.host) return own.id;
    if (!needed) return undefined;

    // An agent that was deleted comes back with a new id, and its namespace still has the old port.
    const former = own ?? existing.find(({ host }) => host === agent.host);
    const id = former?.id ?? randomUUID();
    const placement = { device_id: agent.id, 'binding:host_id': agent.host };
    const port = { id, network_id, project_id: '', device_owner: DeviceOwner.floatingIpAgentGateway, ...placement };
    if (former) await this.ports.update(tx, EVERYTHING, await this.ports.lockAndGet(tx, EVERYTHING, id), placement);
    else await this.ports.create(tx, EVERYTHING, [port]);
    await tx.upsert(AgentGatewayRow, [{ network_id, agent_id: agent.id }]);
    return id;
  }

  async remove(tx: Transaction, agent: L3Agent, network_id: string): Promise<void> {
    const existing = await tx.lock(lockOf(network_id), () => agentGatewaysOn(tx, network_id));
    await this.ports.remove(
      tx,
      existing.filter(({ device_id }) => device_id === agent.id),
    );
    await tx.delete(AgentGatewayRow, { network_id, agent_id: agent.id });
  }

  override afterGatewaysChanged(tx: Transaction, _viewer: Viewer, { before, after }: RouterPortsChange): Promise<void> {
    return this.#removeUnused(tx, externalNetworksOf(before).difference(externalNetworksOf(after)));
  }

  override async afterModeChanged(tx: Transaction, id: string, before: RouterMode, after: RouterMode): Promise<void> {
    if (before.distributed && !after.distributed)
      await this.#removeUnused(tx, externalNetworksOf(await routerPortsOf(tx, id)));
  }

  async #removeUnused(tx: Transaction, networkIds: ReadonlySet<string>): Promise<void> {
    for (const network_id of networkIds) {
      const { existing, needed } = await tx.lock(lockOf(network_id), () => ({
        existing: agentGatewaysOn(tx, network_id),
        needed: hasDistributedRouter(tx, network_id),
      }));
      if (needed || existing.length === 0) continue;
      await Promise.all([this.ports.remove(tx, existing), tx.delete(AgentGatewayRow, { network_id })]);
      tellAgents(tx, { event: 'agent_gateways_deleted', about: network_id });
    }
  }
}
