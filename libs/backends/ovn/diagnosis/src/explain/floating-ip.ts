import { certain, fault, listed, ok, type Finding, type Step } from '@deuteron/core/diagnosis';
import { FloatingIpRow, PortForwardingRow, SegmentRow } from '@deuteron/model';
import { ExternalId } from '@deuteron/ovn-schema';
import { allNamed } from '@deuteron/platform/runtime';
import { checkHost } from './chassis.js';
import { compareWithNorthbound, outboxStep, revisionOf, type Context } from './common.js';
import { checkPortWiring, loadPort } from './port.js';
import { checkRouterWiring } from './router.js';

export async function loadFloatingIp({ session }: Context, id: string) {
  const { row, forwardings } = await allNamed({
    row: certain(session.findOne(FloatingIpRow, { id })),
    forwardings: session.find(PortForwardingRow, { floatingip_id: id }),
  });
  return { ...row, forwardings };
}
type FloatingIp = Awaited<ReturnType<typeof loadFloatingIp>>;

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

const rowsOf = ({ id }: FloatingIpRow) => [['external_ids', 'includes', { [ExternalId.fipId]: id }]] as const;

async function checkNorthbound(context: Context, floatingIp: FloatingIp): Promise<Finding> {
  const { northbound } = context.cloud.ovn;
  const keys = [`floatingip:${floatingIp.id}`];
  if (!floatingIp.fixed_port_id) {
    const [balancer] = await northbound.where('Load_Balancer', rowsOf(floatingIp));
    return compareWithNorthbound(context, keys, 'the load balancer', balancer);
  }
  const [nat] = await northbound.where('NAT', rowsOf(floatingIp));
  return compareWithNorthbound(context, keys, 'the NAT row', nat, await revisionOf(context, floatingIp));
}

/** A distributed floating IP bypasses the gateway's chassis, so its port's own host must reach the external network. */
export async function checkDistribution(context: Context, floatingIp: FloatingIpRow): Promise<Finding | undefined> {
  const [nat] = await context.cloud.ovn.northbound.where('NAT', rowsOf(floatingIp));
  if (!nat?.external_mac || !floatingIp.fixed_port_id) return undefined;
  const { host } = await loadPort(context, floatingIp.fixed_port_id);
  if (host === '') return undefined;
  const segments = await context.session.find(SegmentRow, { network_id: floatingIp.floating_network_id });
  const finding = await checkHost(
    context,
    host,
    segments.map(({ physical_network }) => physical_network),
  );
  return { ...finding, detail: `the port's own host answers for ${floatingIp.floating_ip_address}: ${finding.detail}` };
}

export function floatingIpSteps(context: Context, floatingIp: FloatingIp): Step[] {
  const { id, router_id, fixed_port_id, forwardings } = floatingIp;
  const portIds = fixed_port_id ? [fixed_port_id] : forwardings.map((each) => each.internal_neutron_port_id);
  return [
    ['database', () => checkRecord(floatingIp)],
    outboxStep(context, [id]),
    ['northbound', () => checkNorthbound(context, floatingIp)],
    ['router', () => (router_id ? checkRouterWiring(context, router_id) : undefined)],
    ...Array.from(new Set(portIds), (portId): Step => ['port', () => checkPortWiring(context, portId)]),
    ['chassis', () => checkDistribution(context, floatingIp)],
  ];
}
