import {
  certain,
  labelOf,
  listed,
  NETWORK_LABEL,
  ok,
  summary,
  type Finding,
  type Step,
} from '@deuteron/core/diagnosis';
import { DeviceOwner, RouterRow, selectFrom } from '@deuteron/model';
import { routerName, routerPortName } from '@deuteron/ovn-schema';
import { gathered, scattered, sql } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { compareWithNorthbound, disabled, northdIsBehind, outboxStep, revisionOf, type Context } from './common.js';
import { checkGateway } from './gateway.js';

const NETWORK = sql<string>`IF(
  EXISTS(SELECT 1 FROM vpn_ext_gws WHERE transit_network_id = networks.id), 'its VPN', ${NETWORK_LABEL})`;
const ADDRESSES = sql<string | null>`(SELECT ${gathered(sql`ip_address`)} FROM ipallocations WHERE port_id = ports.id)`;

export async function loadRouter({ session }: Context, id: string) {
  const { router, ports } = await allNamed({
    router: certain(session.findOne(RouterRow, { id })),
    ports: session.rows(
      selectFrom('routerports')
        .innerJoin('ports', 'ports.id', 'routerports.port_id')
        .innerJoin('networks', 'networks.id', 'ports.network_id')
        .select(['ports.id', 'device_owner', 'ports.admin_state_up', NETWORK.as('network'), ADDRESSES.as('addresses')])
        .where('router_id', '=', id)
        .orderBy('ports.standard_attr_id'),
    ),
  });
  const gateways = ports.filter(({ device_owner }) => device_owner === DeviceOwner.routerGateway);
  return { ...router, ports, gateways, interfaces: ports.filter((port) => !gateways.includes(port)) };
}
export type Router = Awaited<ReturnType<typeof loadRouter>>;

function checkRecord({ id, admin_state_up, ports, interfaces, gateways, enable_snat }: Router): Finding {
  if (!admin_state_up) return disabled('the router', `openstack router set --enable ${id}`);
  const off = ports.find((port) => !port.admin_state_up);
  if (off) return disabled(`its port on network ${off.network}`, `openstack port set --enable ${off.id}`);
  const inside =
    interfaces.length > 0 ? `joins ${listed(interfaces.map(({ network }) => network))}` : 'has no interface';
  const exits = gateways.map(
    ({ network, addresses }) => `${network} as ${listed(scattered(addresses)) || 'no address'}`,
  );
  if (exits.length === 0) return ok(`${inside}, and has no external gateway`);
  return ok(`${inside}; leaves by ${listed(exits)}, ${enable_snat ? 'with' : 'without'} SNAT`);
}

async function checkNorthbound(context: Context, router: Router): Promise<Finding> {
  const [row] = await context.cloud.ovn.northbound.where('Logical_Router', [['name', '==', routerName(router.id)]]);
  const keys = [`router:${router.id}`, ...router.ports.map(({ id }) => `port:${id}`)];
  return compareWithNorthbound(context, keys, 'the logical router', row, await revisionOf(context, router));
}

async function checkSouthbound({ cloud }: Context, { ports }: Router): Promise<Finding | undefined> {
  if (ports.length === 0) return undefined;
  const conditions = ports.map(({ id }) => ['logical_port', '==', routerPortName(id)] as const);
  const bindings = await cloud.ovn.southbound.where('Port_Binding', conditions);
  const missing = ports.find(({ id }) => !bindings.some(({ logical_port }) => logical_port === routerPortName(id)));
  return missing
    ? northdIsBehind(`the port on network ${missing.network}`)
    : ok('ovn-northd has made its port bindings');
}

const gatewaySteps = (context: Context, router: Router) =>
  router.gateways.map(({ id }): Step => ['gateway', () => checkGateway(context, router.id, id)]);

/** Whether a router can carry packets to the outside, as one link of another chain. */
export async function checkRouterWiring(context: Context, id: string): Promise<Finding> {
  const router = await loadRouter(context, id);
  const steps: Step[] = [['database', () => checkRecord(router)], ...gatewaySteps(context, router)];
  return summary(`router ${labelOf(router)}`, steps, 'gateway');
}

export function routerSteps(context: Context, router: Router): Step[] {
  return [
    ['database', () => checkRecord(router)],
    outboxStep(context, [router.id, ...router.ports.map(({ id }) => id)]),
    ['northbound', () => checkNorthbound(context, router)],
    ['southbound', () => checkSouthbound(context, router)],
    ...gatewaySteps(context, router),
  ];
}
