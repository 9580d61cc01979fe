import { DeviceOwner, RouterRow } from '@deuteron/model';
import { routerName, routerPortName } from '@deuteron/ovn-schema';
import { gathered, scattered, sql } from '@deuteron/platform/database';
import { ok, summary, type Finding, type Step } from '../chain.js';
import { certain } from '../lookup.js';
import { labelOf, listed } from '../words.js';
import { compared, disabled, northdIsBehind, outboxStep, revisionOf, type Look } from './common.js';
import { checkGateway } from './gateway.js';

interface Leg {
  id: string;
  device_owner: string;
  admin_state_up: boolean;
  network: string;
  addresses: string | null;
}

export async function loadRouter({ session }: Look, id: string) {
  const [router, legs] = await Promise.all([
    certain(session.findOne(RouterRow, { id })),
    session.rows<Leg>(sql`
      SELECT ports.id, device_owner, ports.admin_state_up,
        IF(EXISTS(SELECT 1 FROM vpn_ext_gws WHERE transit_network_id = networks.id), 'its VPN', COALESCE(NULLIF(networks.name, ''), networks.id)) AS network,
        (SELECT ${gathered(sql`ip_address`)} FROM ipallocations WHERE port_id = ports.id) AS addresses
      FROM routerports JOIN ports ON ports.id = port_id JOIN networks ON networks.id = ports.network_id
      WHERE router_id = ${id} ORDER BY ports.standard_attr_id`),
  ]);
  const isGateway = ({ device_owner }: Leg) => device_owner === DeviceOwner.routerGateway;
  return { ...router, legs, gateways: legs.filter(isGateway), interfaces: legs.filter((leg) => !isGateway(leg)) };
}
export type Router = Awaited<ReturnType<typeof loadRouter>>;

function checkRecord({ id, admin_state_up, legs, interfaces, gateways, enable_snat }: Router): Finding {
  if (!admin_state_up) return disabled('the router', `openstack router set --enable ${id}`);
  const off = legs.find((leg) => !leg.admin_state_up);
  if (off) return disabled(`its port on network ${off.network}`, `openstack port set --enable ${off.id}`);
  const inside =
    interfaces.length > 0 ? `joins ${listed(interfaces.map(({ network }) => network))}` : 'has no interface';
  const exits = gateways.map(
    ({ network, addresses }) => `${network} as ${listed(scattered(addresses)) || 'no address'}`,
  );
  if (exits.length === 0) return ok(`${inside}, and has no external gateway`);
  return ok(`${inside}; leaves by ${listed(exits)}, ${enable_snat ? 'with' : 'without'} SNAT`);
}

async function checkNorthbound(look: Look, router: Router): Promise<Finding> {
  const [row] = await look.cloud.ovn.northbound.where('Logical_Router', [['name', '==', routerName(router.id)]]);
  const keys = [`router:${router.id}`, ...router.legs.map(({ id }) => `port:${id}`)];
  return compared(look, keys, 'the logical router', row, await revisionOf(look, router));
}

async function checkSouthbound({ cloud }: Look, { legs }: Router): Promise<Finding | undefined> {
  if (legs.length === 0) return undefined;
  const conditions = legs.map(({ id }) => ['logical_port', '==', routerPortName(id)] as const);
  const bindings = await cloud.ovn.southbound.where('Port_Binding', conditions);
  const missing = legs.find(({ id }) => !bindings.some(({ logical_port }) => logical_port === routerPortName(id)));
  return missing
    ? northdIsBehind(`the port on network ${missing.network}`)
    : ok('ovn-northd has made its port bindings');
}

const gatewaySteps = (look: Look, router: Router) =>
  router.gateways.map(({ id }): Step => ['gateway', () => checkGateway(look, router.id, id)]);

/** Whether a router can carry packets to the outside, as one link of another chain. */
export async function checkRouterWiring(look: Look, id: string): Promise<Finding> {
  const router = await loadRouter(look, id);
  const steps: Step[] = [['database', () => checkRecord(router)], ...gatewaySteps(look, router)];
  return summary(`router ${labelOf(router)}`, steps, 'gateway');
}

export function routerSteps(look: Look, router: Router): Step[] {
  return [
    ['database', () => checkRecord(router)],
    outboxStep(look, [router.id, ...router.legs.map(({ id }) => id)]),
    ['northbound', () => checkNorthbound(look, router)],
    ['southbound', () => checkSouthbound(look, router)],
    ...gatewaySteps(look, router),
  ];
}
