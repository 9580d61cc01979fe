import { AgentNotifier, type Changes } from '@deuteron/backends/agents/ml2';
import { L3Agents, readPortHosts, RouterHosts } from '@deuteron/backends/agents/routers';
import { Dispatcher } from '@deuteron/bus';
import { DistributedBindings, type Port } from '@deuteron/core/ports';
import { selectFrom, tellAgents } from '@deuteron/model';
import { Database, type Session } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';

/** A host that a router has to come to, or to leave along with the bindings of these interfaces. */
interface Move {
  readonly routerId: string;
  readonly host: string;
  readonly leftPortIds: readonly string[];
}

/**
 * Brings a distributed router to a host with its first server there, and takes it away with the last. Where a router
 * runs is told by its interfaces' distributed bindings, which `sync_routers` makes.
 */
@Injectable()
export class DistributedHosts extends AgentNotifier {
  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly l3Agents: L3Agents,
    private readonly hosts: RouterHosts,
    private readonly bindings: DistributedBindings,
  ) {
    super();
  }

  async notify(changes: Changes): Promise<void> {
    const ports = await changes.ports();
    const networkIds = [...new Set([...ports, ...changes.deletedPorts].map(({ network_id }) => network_id))];
    const rescheduled = changes.events('router_host').map(({ about }) => about);
    if (networkIds.length + rescheduled.length === 0) return;
    const moves = await this.db.snapshot((session) => this.#moves(session, networkIds, rescheduled, ports));
    for (const [routerId, ofRouter] of Map.groupBy(moves, (move) => move.routerId)) {
      await this.dispatcher.transaction('move_distributed_router', async (tx) => {
        for (const { host, leftPortIds } of ofRouter) {
          if (leftPortIds.length > 0) await this.bindings.remove(tx, leftPortIds, host);
          tellAgents(tx, { event: 'router_host', about: routerId, host });
        }
      });
    }
  }

  async #moves(
    session: Session,
    networkIds: readonly string[],
    rescheduled: readonly string[],
    ports: readonly Port[],
  ): Promise<Move[]> {
    const routersOn = await this.hosts.distributedOn(session, networkIds);
    const ids = [...new Set([...[...routersOn.values()].flat(), ...rescheduled])];
    if (ids.length === 0) return [];
    const { agents, wanted, portHosts, rows } = await allNamed({
      agents: this.l3Agents.all(session),
      wanted: this.hosts.hostsOf(session, ids),
      portHosts: readPortHosts(
        session,
        ports.map(({ id }) => id),
      ),
      rows: session.rows(
        selectFrom('routerports as rp')
          .innerJoin('ml2_distributed_port_bindings as binding', 'binding.port_id', 'rp.port_id')
          .select(['rp.router_id', 'rp.port_id', 'binding.host'])
          .where('rp.router_id', 'in', ids),
      ),
    });
    const bindingsOf = Map.groupBy(rows, ({ router_id, host }) => `${router_id} ${host.toLowerCase()}`);
    const withNewPorts = new Set(
      ports.flatMap((port) =>
        (routersOn.get(port.network_id) ?? []).flatMap((routerId) =>
          portHosts(port.id).map((host) => `${routerId} ${host.toLowerCase()}`),
        ),
      ),
    );
    return ids.flatMap((routerId) => {
      const wantedIds = new Set(wanted.get(routerId)?.map(({ id }) => id));
      return agents.flatMap(({ id, host }) => {
        const key = `${routerId} ${host.toLowerCase()}`;
        const leftPortIds = (bindingsOf.get(key) ?? []).map(({ port_id }) => port_id);
        const moves = wantedIds.has(id) ? leftPortIds.length === 0 && withNewPorts.has(key) : leftPortIds.length > 0;
        return moves ? { routerId, host, leftPortIds } : [];
      });
    });
  }
}
