import { DeviceOwner } from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import type { Leg, LegAddress } from './legs.js';

/**
 * Ports that name a router as their device, but have no row in `routerports`. The port API can make one, and Neutron
 * leaves one when it fails halfway. It carries no traffic, but the router's actions must be able to remove it.
 */
export async function unlistedPortsOf(session: Session, router_id: string, owners: readonly string[]): Promise<Leg[]> {
  const ports = await session.rows<Pick<Leg, 'id' | 'network_id' | 'project_id'> & { device_owner: string }>(sql`
    SELECT id, network_id, project_id, device_owner FROM ports
    WHERE device_id = ${router_id} AND device_owner IN (${owners})
      AND NOT EXISTS (SELECT 1 FROM routerports WHERE port_id = ports.id)
    ORDER BY standard_attr_id`);
  if (ports.length === 0) return [];
  const addresses = await session.rows<LegAddress & { port_id: string }>(sql`
    SELECT port_id, subnet_id, ip_address, cidr FROM ipallocations JOIN subnets ON subnets.id = subnet_id
    WHERE port_id IN (${ports.map(({ id }) => id)})`);
  return ports.map(({ device_owner, ...port }) => ({
    ...port,
    router_id,
    isGateway: device_owner === DeviceOwner.routerGateway,
    addresses: addresses.filter(({ port_id }) => port_id === port.id),
  }));
}
