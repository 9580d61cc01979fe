/** Who answers for an address on a network. Machines learn that by ARP, which ovn-trace does not simulate. */
import { DeviceOwner, FloatingIpRow, PortRow, selectFrom } from '@deuteron/model';
import type { Context } from '../explain/common.js';

export async function gatewayPortOf(
  { session }: Context,
  routerId: string,
  networkId?: string,
): Promise<PortRow | undefined> {
  const where = { device_id: routerId, device_owner: DeviceOwner.routerGateway };
  return session.findOne(PortRow, networkId === undefined ? where : { ...where, network_id: networkId });
}

/** `port` is missing when nothing in the cloud answers, as for a floating IP that leads nowhere. */
export async function neighbourAt(
  context: Context,
  networkId: string,
  address: string,
): Promise<{ port?: PortRow; floatingIp?: FloatingIpRow }> {
  const { session, cloud } = context;
  const port = await session.row(
    selectFrom('ipallocations')
      .innerJoin('ports', 'ports.id', 'ipallocations.port_id')
      .selectAll('ports')
      .where('ipallocations.network_id', '=', networkId)
      .where('ip_address', '=', address),
  );
  if (port?.device_owner === DeviceOwner.floatingIp) {
    const floatingIp = await session.findOne(FloatingIpRow, { floating_port_id: port.id });
    return {
      floatingIp,
      port: floatingIp?.router_id ? await gatewayPortOf(context, floatingIp.router_id, networkId) : undefined,
    };
  }
  if (port) {
    const parent = (await cloud.ovn.binding(port.id))?.virtual_parent;
    return { port: parent ? await session.findOne(PortRow, { id: parent }) : port };
  }
  return {
    port: await session.row(
      selectFrom('ports')
        .innerJoin('allowedaddresspairs', 'allowedaddresspairs.port_id', 'ports.id')
        .selectAll('ports')
        .where('network_id', '=', networkId)
        .where('ip_address', 'in', [address, `${address}/32`, `${address}/128`]),
    ),
  };
}

/** The segment by which a network is connected to a physical network. */
export function physicalSegmentOf({ session }: Context, networkId: string) {
  return session.row(
    selectFrom('networksegments')
      .select(['id', 'physical_network'])
      .where('network_id', '=', networkId)
      .where('physical_network', 'is not', null)
      .$narrowType<{ physical_network: string }>()
      .orderBy('segment_index'),
  );
}
