import { Dispatcher } from '@deuteron/bus';
import { Ports } from '@deuteron/core/ports';
import {
  DeviceOwner,
  Locks,
  RouterRow,
  selectFrom,
  storedBinding,
  VrrpBindingRow,
  type VrrpState,
} from '@deuteron/model';
import { Database, type Session, type Transaction } from '@deuteron/platform/database';
import { EVERYTHING } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { L3Agents, type L3Agent } from './l3-agents.js';

/** The ports whose traffic goes to the active host. */
const FOLLOWING_OWNERS = [DeviceOwner.routerGateway, DeviceOwner.replicatedInterface, DeviceOwner.snat];

/** One host of a VRRP router. */
export interface VrrpMember {
  readonly agent: L3Agent;
  readonly port_id: string;
  /** What the host last reported. */
  readonly state: VrrpState;
  /** The same, except that an active host that no longer works is standby, or unknown if none works. */
  readonly shownState: VrrpState;
}

const works = ({ alive, admin_state_up }: L3Agent): boolean => alive && admin_state_up;

@Injectable()
export class VrrpStates {
  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly agents: L3Agents,
    private readonly ports: Ports,
  ) {}

  /** Routers without VRRP hosts are left out. */
  async of(session: Session, routerIds: readonly string[]): Promise<Map<string, VrrpMember[]>> {
    if (routerIds.length === 0) return new Map();
    const { agents, rows } = await allNamed({
      agents: this.agents.byId(session),
      rows: session.find(VrrpBindingRow, { router_id: routerIds }),
    });
    const members = rows.flatMap(({ router_id, port_id, l3_agent_id, state }) => {
      const agent = agents.get(l3_agent_id ?? '');
      return agent ? { router_id, port_id, agent, state: state ?? 'standby' } : [];
    });
    return new Map(
      Map.groupBy(members, ({ router_id }) => router_id)
        .entries()
        .map(([routerId, own]) => {
          const silenced = own.some(({ agent }) => works(agent)) ? 'standby' : 'unknown';
          const shown = own.map((member): VrrpMember => {
            const { state, agent } = member;
            return { ...member, shownState: state === 'active' && !works(agent) ? silenced : state };
          });
          return [routerId, shown];
        }),
    );
  }

  /** Stores what a host says of its routers. Those that it does not host are ignored. */
  async report(host: string, states: Readonly<Record<string, VrrpState>>): Promise<void> {
    const known = await this.db.snapshot((session) => this.of(session, Object.keys(states)));
    for (const [routerId, members] of known) {
      const [own, state] = [memberOn(members, host), states[routerId]];
      if (!own || state === undefined || (state !== 'active' && state === own.state)) continue;
      await this.dispatcher.transaction('report_vrrp_state', (tx) => this.#store(tx, routerId, host, state));
    }
  }

  async #store(tx: Transaction, routerId: string, host: string, state: VrrpState): Promise<void> {
    const known = await tx.lock(Locks.exclusive(RouterRow, [routerId]), () => this.of(tx, [routerId]));
    const members = known.get(routerId) ?? [];
    const own = memberOn(members, host);
    if (!own) return;
    await tx.update(VrrpBindingRow, { port_id: own.port_id }, { state });
    if (state !== 'active') return;
    // A dead host cannot say that it has given way. A live one that also claims to be active stays visible.
    const replaced = members.filter((member) => member !== own && !works(member.agent)).map(({ port_id }) => port_id);
    const { elsewhere } = await allNamed({
      replaced: tx.update(VrrpBindingRow, { port_id: replaced }, { state: 'standby' }),
      elsewhere: tx.rows(
        selectFrom('routerports as rp')
          .innerJoin('ports as p', 'p.id', 'rp.port_id')
          .leftJoin('ml2_port_bindings as binding', (join) =>
            join.onRef('binding.port_id', '=', 'p.id').on('binding.status', '=', 'ACTIVE'),
          )
          .select('p.id')
          .where('rp.router_id', '=', routerId)
          .where('p.device_owner', 'in', FOLLOWING_OWNERS)
          .where(storedBinding('binding', 'host'), '<>', own.agent.host)
          .orderBy('p.id'),
      ),
    });
    for (const { id } of elsewhere) {
      const port = await this.ports.lockAndGet(tx, EVERYTHING, id);
      await this.ports.update(tx, EVERYTHING, port, { 'binding:host_id': own.agent.host });
    }
  }
}

function memberOn(members: readonly VrrpMember[], host: string): VrrpMember | undefined {
  return members.find(({ agent }) => agent.host.toLowerCase() === host.toLowerCase());
}
