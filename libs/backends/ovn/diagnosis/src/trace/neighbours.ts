/** Who answers for an address on a network. Machines learn that by ARP, which ovn-trace does not play out. */
import { DeviceOwner, FloatingIpRow, PortRow } from '@deuteron/model';
import { sql } from '@deuteron/platform/database';
import type { Look } from '../explain/common.js';

export async function gatewayPortOf(
  { session }: Look,
  routerId: string,
  networkId?: string,
): Promise<PortRow | undefined> {
  const where = { device_id: routerId, device_owner: DeviceOwner.routerGateway };
  return session.findOne(PortRow, networkId === undefined ? where : { ...where, network_id: networkId });
}

/** `port` is missing when nothing in the cloud answers, as for a floating IP that leads nowhere. */
export async function neighbourAt(
  look: Look,
  networkId: string,
  address: string,
): Promise<{ port?: PortRow; floatingIp?: FloatingIpRow }> {
  const { session, cloud } = look;
  const port = await session.row<PortRow>(sql`
    SELECT ports.* FROM ipallocations JOIN ports ON ports.id = port_id
    WHERE ipallocations.network_id = ${networkId} AND ip_address = ${address}`);
  if (port?.device_owner === DeviceOwner.floatingIp) {
    const floatingIp = await session.findOne(FloatingIpRow, { floating_port_id: port.id });
    return {
      floatingIp,
      port: floatingIp?.router_id ? await gatewayPortOf(look, floatingIp.router_id, networkId) : undefined,
    };
  }
  if (port) {
    const parent = (await cloud.ovn.binding(port.id))?.virtual_parent;
    return { port: parent ? await session.findOne(PortRow, { id: parent }) : port };
  }
  return {
    port: await session.row<PortRow>(sql`
      SELECT ports.* FROM ports JOIN allowedaddresspairs ON port_id = ports.id
      WHERE network_id = ${networkId} AND ip_address IN (${[address, `${address}/32`, `${address}/128`]})`),
  };
}

/** The segment by which a network is part of the world outside. */
export function physicalSegmentOf({ session }: Look, networkId: string) {
  return session.row<{ id: string; physical_network: string }>(sql`
    SELECT id, physical_network FROM networksegments
    WHERE network_id = ${networkId} AND physical_network IS NOT NULL ORDER BY segment_index`);
}
