import { randomUUID } from 'node:crypto';
import { Ports } from '@deuteron/core/ports';
import {
  DeviceOwner,
  L3AgentBindingRow,
  RouterPortRow,
  selectFrom,
  storedPortType,
  VrrpBindingRow,
} from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { EVERYTHING } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { HostedRouter } from './modes.js';
import { VrrpNetworks } from './vrrp-networks.js';

/** The writer of a router's bindings to L3 agents, and of the VRRP port that goes with each. The router is locked. */
@Injectable()
export class RouterBindings {
  constructor(
    private readonly ports: Ports,
    private readonly vrrpNetworks: VrrpNetworks,
  ) {}

  /** Binds the router to exactly these agents. A binding that stays keeps its index and its VRRP port. */
  async set(tx: Transaction, router: HostedRouter, agentIds: readonly string[]): Promise<void> {
    const router_id = router.id;
    const { bindings, vrrpPorts } = await allNamed({
      bindings: tx.find(L3AgentBindingRow, { router_id }),
      vrrpPorts: tx.rows(
        selectFrom('routerports as rp')
          .leftJoin('ha_router_agent_port_bindings as vrrp', 'vrrp.port_id', 'rp.port_id')
          .select(['rp.port_id as id', 'vrrp.l3_agent_id'])
          .where('rp.router_id', '=', router_id)
          .where(storedPortType('rp'), '=', DeviceOwner.vrrp),
      ),
    });
    const kept = bindings.filter(({ l3_agent_id }) => agentIds.includes(l3_agent_id));
    const taken = new Set(kept.map(({ binding_index }) => binding_index));
    let binding_index = 0;
    const added = agentIds
      .filter((id) => !kept.some(({ l3_agent_id }) => l3_agent_id === id))
      .map((l3_agent_id) => {
        do binding_index += 1;
        while (taken.has(binding_index));
        return { router_id, l3_agent_id, binding_index };
      });
    const dropped = bindings.filter((binding) => !kept.includes(binding)).map(({ l3_agent_id }) => l3_agent_id);
    await tx.replace(L3AgentBindingRow, { router_id, l3_agent_id: dropped }, added);

    // The port of a deleted agent has lost its row in `ha_router_agent_port_bindings`, and goes here too.
    const members = router.ha ? agentIds : [];
    await this.ports.remove(
      tx,
      vrrpPorts.filter(({ l3_agent_id }) => !members.includes(l3_agent_id ?? '')),
    );
    await this.#addVrrpPorts(
      tx,
      router,
      members.filter((id) => !vrrpPorts.some(({ l3_agent_id }) => l3_agent_id === id)),
    );
  }

  /** They get their hosts when their agents ask for the router. */
  async #addVrrpPorts(tx: Transaction, router: HostedRouter, agentIds: readonly string[]): Promise<void> {
    if (agentIds.length === 0) return;
    const network_id = await this.vrrpNetworks.join(tx, router);
    const rows = agentIds.map((l3_agent_id) => ({ port_id: randomUUID(), router_id: router.id, l3_agent_id }));
    const port = { network_id, project_id: '', name: `HA port project ${router.project_id}`, device_id: router.id };
    await this.ports.create(
      tx,
      EVERYTHING,
      rows.map(({ port_id }) => ({ ...port, id: port_id, device_owner: DeviceOwner.vrrp })),
    );
    await Promise.all([
      tx.insert(
        RouterPortRow,
        rows.map((row) => ({ ...row, port_type: DeviceOwner.vrrp })),
      ),
      tx.insert(VrrpBindingRow, rows),
    ]);
  }
}
