/** Whether a router runs on exactly one host. `explain`, `status` and the metrics all judge it here. */
import {
  AGENT_ROUTER,
  canHost,
  L3Agents,
  readHostedRouter,
  type HostedRouter,
  type L3Agent,
} from '@deuteron/backends/agents/routers';
import {
  certain,
  counted,
  disabled,
  fault,
  listed,
  ok,
  type Cause,
  type Context,
  type Finding,
  type Link,
} from '@deuteron/core/diagnosis';
import { PluginOptions } from '@deuteron/core/extensions';
import { DeviceOwner, selectFrom, storedFlag } from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import { allNamed, type Config } from '@deuteron/platform/runtime';
import { deadAgent } from './agents.js';

export const ROUTER_TROUBLES = [
  'no_agent',
  'dead_agent',
  'no_active_host',
  'several_active_hosts',
] as const satisfies Cause[];
type Trouble = (typeof ROUTER_TROUBLES)[number];

interface Hosting {
  readonly ha: boolean;
  readonly scheduled: readonly L3Agent[];
  readonly working: readonly L3Agent[];
  /** The working agents that carry its traffic. With VRRP, those that say so. */
  readonly active: readonly L3Agent[];
}

/** A router that is disabled or has no port needs no host, and is left out. */
const HOSTS = selectFrom('routers')
  .leftJoin('router_extra_attributes as extra', 'extra.router_id', 'routers.id')
  .leftJoin('routerl3agentbindings as binding', 'binding.router_id', 'routers.id')
  .leftJoin('ha_router_agent_port_bindings as vrrp', (join) =>
    join.onRef('vrrp.router_id', '=', 'routers.id').onRef('vrrp.l3_agent_id', '=', 'binding.l3_agent_id'),
  )
  .select(['routers.id', 'binding.l3_agent_id', 'vrrp.state', storedFlag('extra', 'ha').as('ha')])
  .where(sql<boolean>`${storedFlag('routers', 'admin_state_up')}`)
  .where((eb) =>
    eb.exists(
      eb
        .selectFrom('routerports')
        .innerJoin('ports', 'ports.id', 'routerports.port_id')
        .select('ports.id')
        .whereRef('routerports.router_id', '=', 'routers.id')
        .where('ports.device_owner', '<>', DeviceOwner.vrrp),
    ),
  )
  .orderBy('routers.id')
  .orderBy('binding.binding_index');

async function readHostings(session: Session, config: Config, onlyId?: string): Promise<Map<string, Hosting>> {
  const { agents, rows } = await allNamed({
    agents: new L3Agents(config).byId(session),
    rows: session.rows(onlyId === undefined ? HOSTS : HOSTS.where('routers.id', '=', onlyId)),
  });
  const agentsIn = (some: typeof rows) => some.flatMap(({ l3_agent_id }) => agents.get(l3_agent_id ?? '') ?? []);
  const works = ({ alive, serves }: L3Agent) => alive && serves;
  return new Map(
    Array.from(
      Map.groupBy(rows, ({ id }) => id),
      ([id, own]) => {
        const [ha, scheduled] = [own.some((row) => row.ha), agentsIn(own)];
        const active = agentsIn(own.filter(({ state }) => !ha || state === 'active')).filter(works);
        return [id, { ha, scheduled, working: scheduled.filter(works), active }];
      },
    ),
  );
}

export async function hostingOf({ session, cloud }: Context, id: string): Promise<Hosting | undefined> {
  return (await readHostings(session, cloud.config, id)).get(id);
}

function troubleOf({ scheduled, working, active }: Hosting): Trouble | undefined {
  if (working.length === 0) return scheduled.some(({ alive }) => !alive) ? 'dead_agent' : 'no_agent';
  if (active.length === 0) return 'no_active_host';
  return active.length > 1 ? 'several_active_hosts' : undefined;
}

/** The ids of the routers in each trouble. There are none if routers are another backend's. */
export async function troubledRouters(session: Session, config: Config): Promise<Map<Trouble, string[]>> {
  const { service_plugins } = config.get(PluginOptions);
  if (!AGENT_ROUTER.names.some((name) => service_plugins.includes(name))) return new Map();
  const grouped = Map.groupBy(await readHostings(session, config), ([, hosting]) => troubleOf(hosting));
  return new Map(ROUTER_TROUBLES.map((trouble) => [trouble, grouped.get(trouble)?.map(([id]) => id) ?? []]));
}

const SUMMARIES: Record<Trouble, string> = {
  no_agent: 'no enabled L3 agent has',
  dead_agent: 'only dead L3 agents have',
  no_active_host: 'no VRRP host is active for',
  several_active_hosts: 'several VRRP hosts are active for',
};

export async function surveyRouters({ session, cloud }: Context): Promise<Link[]> {
  return [...(await troubledRouters(session, cloud.config))].flatMap(([trouble, ids]) => {
    const detail = `${SUMMARIES[trouble]} ${counted(ids.length, 'router')}`;
    return ids[0]
      ? { link: 'routers', ...fault(trouble, detail, `To see why: deuteron explain router ${ids[0]}`) }
      : [];
  });
}

export const hostNames = (agents: readonly L3Agent[]) => listed(agents.map(({ host }) => host));

/** The first of the scheduler's conditions that leaves no agent. */
async function unscheduled({ session, cloud }: Context, router: HostedRouter): Promise<Finding> {
  const lacking = (why: string, remedy: string) => fault('no_agent', `the router has no host: ${why}`, remedy);
  const living = (await new L3Agents(cloud.config).all(session)).filter((agent) => agent.alive && agent.admin_state_up);
  if (living.length === 0) return lacking('no L3 agent is alive and enabled', 'Start or enable one on a network node.');
  const able = living.filter((agent) => canHost(agent, router));
  if (able.length === 0) {
    const mode = router.distributed ? 'dvr_snat' : 'legacy or dvr_snat';
    const needs = `agent_mode = ${mode}${router.hasGateway ? '' : ', and handle_internal_only_routers'}`;
    return lacking(`no live L3 agent has ${needs}`, 'Set that on a network node, and restart its agent.');
  }
  const [agent] = able.filter(
    ({ availability_zone }) => router.zones.length === 0 || router.zones.includes(availability_zone ?? ''),
  );
  if (!agent)
    return lacking(
      `no suitable L3 agent is in the zone ${listed(router.zones, 'or')}`,
      'Set [agent] availability_zone on a network node, and restart its agent.',
    );
  return lacking(
    `it has not been given to one, though ${agent.host} suits it`,
    `Schedule it: openstack network agent add router --l3 ${agent.id} ${router.id}`,
  );
}

/** Whether the router has an L3 agent that works. */
export async function checkHosting(context: Context, id: string): Promise<Finding> {
  const router = await certain(readHostedRouter(context.session, id));
  if (!router.enabled) return disabled('the router', `openstack router set --enable ${id}`);
  const hosting = await hostingOf(context, id);
  if (!hosting) return ok('it needs no host until it has a gateway or an interface');
  const { scheduled, working } = hosting;
  const idle = scheduled.filter((agent) => !working.includes(agent));
  if (working.length > 0)
    return ok(
      `scheduled to ${hostNames(working)}${idle.length > 0 ? `, and to ${hostNames(idle)}, where the L3 agent is dead or disabled` : ''}`,
    );
  const dead = idle.find(({ alive }) => !alive);
  if (dead) return deadAgent(context, dead);
  if (idle[0]) return disabled(`the L3 agent of ${idle[0].host}`, `openstack network agent set --enable ${idle[0].id}`);
  return unscheduled(context, router);
}
