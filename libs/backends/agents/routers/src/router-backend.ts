import { PluginBackends } from '@deuteron/core/extensions';
import { readAgentZones } from '@deuteron/core/resources';
import { L3AgentBindingRow, Locks, RouterRow, selectFrom } from '@deuteron/model';
import { Database, type Session, type Transaction } from '@deuteron/platform/database';
import { InvalidInput } from '@deuteron/platform/rest';
import { allNamed, Config } from '@deuteron/platform/runtime';
import {
  RouterNotFound,
  type ModeRequest,
  type RouterBackend,
  type RouterHost,
  type RouterHostChange,
  type RouterMode,
} from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import { HostChanges } from './host-changes.js';
import { ManualScheduling } from './manual-scheduling.js';
import { ModeChanges } from './mode-changes.js';
import { interfaceOwnerOf, providerOf, readHostedRouter, ROUTER_PROVIDERS, type HostedRouter } from './modes.js';
import { RouterModeOptions } from './options.js';
import { RouterScheduler } from './router-scheduler.js';
import { SnatPorts } from './snat-ports.js';
import { checkRoutersCanRun } from './start-check.js';
import { VrrpNetworks } from './vrrp-networks.js';
import { VrrpStates } from './vrrp-states.js';

async function routerOf(session: Session, id: string): Promise<HostedRouter> {
  const router = await readHostedRouter(session, id);
  if (!router) throw new RouterNotFound(id);
  return router;
}

/** Routers on Neutron's L3 agents. A router gets its hosts in the transaction that first gives it something to do. */
@Injectable()
export class AgentRouterBackend implements RouterBackend {
  /** Until its agent reports it. */
  readonly floatingIpStatus = 'DOWN';
  readonly #defaults: RouterMode;

  constructor(
    private readonly db: Database,
    private readonly scheduler: RouterScheduler,
    private readonly manual: ManualScheduling,
    private readonly modes: ModeChanges,
    private readonly changes: HostChanges,
    private readonly snatPorts: SnatPorts,
    private readonly vrrpNetworks: VrrpNetworks,
    private readonly vrrpStates: VrrpStates,
    plugins: PluginBackends,
    config: Config,
  ) {
    checkRoutersCanRun(config, plugins);
    const { l3_ha, router_distributed } = config.get(RouterModeOptions);
    this.#defaults = { ha: l3_ha, distributed: router_distributed };
  }

  modeFor(request: ModeRequest, flavorDriver?: string): RouterMode {
    const flavored = ROUTER_PROVIDERS.find(({ driver }) => driver === flavorDriver);
    const { ha, distributed } = flavored ?? this.#defaults;
    const mode = { ha: request.ha ?? ha, distributed: request.distributed ?? distributed };
    if (flavored && providerOf(mode) !== flavored) {
      const name = mode.ha === ha ? 'distributed' : 'ha';
      throw new InvalidInput(`The flavor's provider ${flavored.name} does not support ${name}=${String(mode[name])}.`);
    }
    return mode;
  }

  driverFor(mode: RouterMode): string {
    return providerOf(mode).driver;
  }

  async afterCreate(tx: Transaction, routerId: string): Promise<void> {
    const router = await routerOf(tx, routerId);
    if (!router.ha) return;
    await this.vrrpNetworks.join(tx, router);
    await this.scheduler.schedule(tx, router);
  }

  async aroundChange<T>(tx: Transaction, routerId: string, write: () => Promise<T>): Promise<T> {
    const before = await tx.lock(Locks.revise(RouterRow, [routerId]), () => routerOf(tx, routerId));
    return this.changes.following(tx, before, async () => {
      const result = await write();
      const after = await routerOf(tx, routerId);
      await this.modes.follow(tx, before, after);
      if (before.distributed || after.distributed) await this.snatPorts.align(tx, after);
      await this.scheduler.schedule(tx, after);
      return result;
    });
  }

  async beforeRemove(tx: Transaction, routerId: string): Promise<void> {
    const router = await routerOf(tx, routerId);
    if (router.ha) await this.vrrpNetworks.leave(tx, router);
  }

  async interfaceOwner(session: Session, routerId: string): Promise<string> {
    return interfaceOwnerOf(await routerOf(session, routerId));
  }

  async zones(session: Session): Promise<string[]> {
    return (await readAgentZones(session)).filter(({ resource }) => resource === 'router').map(({ name }) => name);
  }

  async zonesOf(session: Session, routerIds: readonly string[]): Promise<(id: string) => string[]> {
    if (routerIds.length === 0) return () => [];
    const rows = await session.rows(
      selectFrom('routerl3agentbindings')
        .innerJoin('agents', 'agents.id', 'l3_agent_id')
        .select(['router_id', 'availability_zone'])
        .distinct()
        .where('router_id', 'in', routerIds)
        .orderBy('availability_zone'),
    );
    const byRouter = Map.groupBy(rows, ({ router_id }) => router_id);
    return (id) => (byRouter.get(id) ?? []).flatMap(({ availability_zone }) => availability_zone ?? []);
  }

  async hostsOf(router_id: string): Promise<RouterHost[]> {
    const { bindings, members } = await this.db.snapshot((session) =>
      allNamed({
        bindings: session.find(L3AgentBindingRow, { router_id }),
        members: this.vrrpStates.of(session, [router_id]),
      }),
    );
    return bindings.map(({ l3_agent_id: agentId }) => {
      const member = members.get(router_id)?.find(({ agent }) => agent.id === agentId);
      return { agentId, attributes: { ha_state: member?.shownState ?? null } };
    });
  }

  async routersOn(l3_agent_id: string): Promise<string[]> {
    const bindings = await this.db.autocommit((session) => session.find(L3AgentBindingRow, { l3_agent_id }));
    return bindings.map(({ router_id }) => router_id);
  }

  changeHost(change: RouterHostChange): Promise<void> {
    return this.manual.change(change);
  }
}
