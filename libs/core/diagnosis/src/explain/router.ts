import { DeviceOwner, RouterRow, selectFrom } from '@deuteron/model';
import { gathered, scattered, sql } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import type { Context } from '../backend-diagnosis.js';
import { disabled, ok, summary, type Finding, type Step } from '../chain.js';
import { certain, NETWORK_LABEL } from '../lookup.js';
import { labelOf, listed } from '../words.js';

const NETWORK = sql<string>`IF(
  EXISTS(SELECT 1 FROM vpn_ext_gws WHERE transit_network_id = networks.id), 'its VPN', ${NETWORK_LABEL})`;
const ADDRESSES = sql<string | null>`(SELECT ${gathered(sql`ip_address`)} FROM ipallocations WHERE port_id = ports.id)`;

/** These ports serve the router itself, and join it to no network. */
export const INNER_OWNERS: readonly string[] = [DeviceOwner.vrrp, DeviceOwner.snat];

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
  const interfaces = ports.filter((port) => !gateways.includes(port) && !INNER_OWNERS.includes(port.device_owner));
  return { ...router, ports, gateways, interfaces };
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

/** Whether a router can carry packets to the outside, as one link of another chain. */
export async function checkRouterWiring(context: Context, id: string): Promise<Finding> {
  const router = await loadRouter(context, id);
  const wiring = await context.diagnoses.ofPlugin('router').routerWiringSteps(context, router);
  return summary(`router ${labelOf(router)}`, [['database', () => checkRecord(router)], ...wiring], 'gateway');
}

export async function routerSteps(context: Context, router: Router): Promise<Step[]> {
  const owner = context.diagnoses.ofPlugin('router');
  return [
    ['database', () => checkRecord(router)],
    ...owner.routerDeliverySteps(context, router),
    ...(await owner.routerWiringSteps(context, router)),
  ];
}
