import { floatingIpPathSteps, loadPort, type Finding, type FloatingIp, type Step } from '@deuteron/core/diagnosis';
import { SegmentRow, type FloatingIpRow } from '@deuteron/model';
import { ExternalId } from '@deuteron/ovn-schema';
import { checkHost } from './chassis.js';
import { compareWithNorthbound, outboxStep, revisionOf, type Context } from './common.js';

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
  return [
    outboxStep(context, [floatingIp.id]),
    ['northbound', () => checkNorthbound(context, floatingIp)],
    ...floatingIpPathSteps(context, floatingIp),
    ['chassis', () => checkDistribution(context, floatingIp)],
  ];
}
