import { FloatingIpRow, PortForwardingRow } from '@deuteron/model';
import { allNamed } from '@deuteron/platform/runtime';
import type { Context } from '../backend-diagnosis.js';
import { fault, ok, type Finding, type Step } from '../chain.js';
import { certain } from '../lookup.js';
import { listed } from '../words.js';
import { checkPortWiring } from './port.js';
import { checkRouterWiring } from './router.js';

export async function loadFloatingIp({ session }: Context, id: string) {
  const { row, forwardings } = await allNamed({
    row: certain(session.findOne(FloatingIpRow, { id })),
    forwardings: session.find(PortForwardingRow, { floatingip_id: id }),
  });
  return { ...row, forwardings };
}
export type FloatingIp = Awaited<ReturnType<typeof loadFloatingIp>>;

export function unassociated({ id, floating_ip_address }: FloatingIpRow): Finding {
  const remedy = `Give it a port: openstack floating ip set --port PORT ${id}`;
  return fault('unassociated', `floating IP ${floating_ip_address} leads to no port`, remedy);
}

const range = (first: number, last: number) => (first === last ? String(first) : `${first}-${last}`);

function checkRecord(floatingIp: FloatingIp): Finding {
  if (floatingIp.fixed_ip_address) return ok(`leads to ${floatingIp.fixed_ip_address}`);
  const forwarded = floatingIp.forwardings.map(
    (each) =>
      `${each.protocol} ${range(each.external_port_start, each.external_port_end)} to ` +
      `${each.internal_ip_address}:${range(each.internal_port_start, each.internal_port_end)}`,
  );
  return forwarded.length > 0 ? ok(`forwards ${listed(forwarded)}`) : unassociated(floatingIp);
}

/** Its router, and each port that it leads to. */
export function floatingIpPathSteps(context: Context, { router_id, fixed_port_id, forwardings }: FloatingIp): Step[] {
  const portIds = fixed_port_id ? [fixed_port_id] : forwardings.map((each) => each.internal_neutron_port_id);
  return [
    ['router', () => (router_id ? checkRouterWiring(context, router_id) : undefined)],
    ...Array.from(new Set(portIds), (portId): Step => ['port', () => checkPortWiring(context, portId)]),
  ];
}

export function floatingIpSteps(context: Context, floatingIp: FloatingIp): Step[] {
  return [
    ['database', () => checkRecord(floatingIp)],
    ...context.diagnoses.ofPlugin('router').floatingIpSteps(context, floatingIp),
  ];
}
