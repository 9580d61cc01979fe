import { L3Agents, RouterHosts, type L3Agent } from '@deuteron/backends/agents/routers';
import {
  checkPortWiring,
  fault,
  ok,
  type Context,
  type Finding,
  type Router,
  type Step,
} from '@deuteron/core/diagnosis';
import { DeviceOwner, VrrpBindingRow } from '@deuteron/model';
import { deadAgent } from './agents.js';
import { checkHosting, hostingOf, hostNames } from './hosting.js';

async function noActiveHost(context: Context, router_id: string, working: readonly L3Agent[]): Promise<Finding> {
  const detail = `no VRRP host is active, of ${hostNames(working)}`;
  // A host starts keepalived only once its VRRP port is ACTIVE.
  for (const { id, host } of working) {
    const member = await context.session.findOne(VrrpBindingRow, { router_id, l3_agent_id: id });
    const wiring = member && (await checkPortWiring(context, member.port_id, `the VRRP port of ${host}`));
    if (wiring?.state === 'fault') return fault('no_active_host', `${detail}; ${wiring.detail}`, wiring.remedy);
  }
  return fault('no_active_host', detail, `See that keepalived runs there, in the namespace of router ${router_id}.`);
}

function severalActiveHosts({ id }: Router, active: readonly L3Agent[]): Finding {
  const remedy = [
    "They do not hear each other's VRRP packets. Check the tunnels or the VLAN of their HA network.",
    `From the namespace of router ${id}, each must reach the others' ha- interface.`,
  ];
  return fault('several_active_hosts', `${hostNames(active)} are active at once`, remedy.join('\n'));
}

/** A distributed router also runs on each host that has a port behind it. */
async function checkComputeHosts(
  context: Context,
  router: Router,
  scheduled: readonly L3Agent[],
): Promise<Finding | undefined> {
  const { config } = context.cloud;
  const all = await new RouterHosts(new L3Agents(config), config).hostsOf(context.session, [router.id]);
  const others = (all.get(router.id) ?? []).filter((agent) => !scheduled.some(({ id }) => id === agent.id));
  const dead = others.find(({ alive }) => !alive);
  if (dead) return deadAgent(context, dead);
  return others.length > 0
    ? ok(`also runs on ${others.length > 3 ? `${others.length} hosts` : hostNames(others)}`)
    : undefined;
}

export async function routerWiringSteps(context: Context, router: Router): Promise<Step[]> {
  const agent: Step = ['agent', () => checkHosting(context, router.id)];
  const hosting = await hostingOf(context, router.id);
  if (!hosting) return [agent];
  const { ha, scheduled, working, active } = hosting;
  const checkVrrp = () => {
    if (active.length === 0) return noActiveHost(context, router.id, working);
    return active.length > 1 ? severalActiveHosts(router, active) : ok(`${hostNames(active)} is active`);
  };
  const portSteps = (link: string, role: string, ports: Router['ports']) =>
    ports.map(({ id, network }): Step => [
      link,
      () => checkPortWiring(context, id, `its ${role} on network ${network}`),
    ]);
  return [
    agent,
    ['vrrp', () => (ha ? checkVrrp() : undefined)],
    ...portSteps('gateway', 'gateway', router.gateways),
    ...portSteps('interface', 'port', router.interfaces),
    ...portSteps(
      'snat',
      'SNAT port',
      router.ports.filter(({ device_owner }) => device_owner === DeviceOwner.snat),
    ),
    ['distributed', () => checkComputeHosts(context, router, scheduled)],
  ];
}
