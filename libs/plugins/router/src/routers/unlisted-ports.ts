import { DeviceOwner, selectFrom } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import type { RouterPort } from './router-ports.js';

/**
 * Ports that name a router as their device, but have no row in `routerports`. The port API can make one, and Neutron
 * leaves one when it fails halfway. It carries no traffic, but the router's actions must be able to remove it.
 */
export async function unlistedPortsOf(
  session: Session,
  router_id: string,
  owners: readonly string[],
): Promise<RouterPort[]> {
  const ports = await session.rows(
    selectFrom('ports')
      .select(['id', 'network_id', 'project_id', 'device_owner'])
      .where('device_id', '=', router_id)
      .where('device_owner', 'in', owners)
      .where((eb) =>
        eb.not(eb.exists(eb.selectFrom('routerports').select('port_id').whereRef('port_id', '=', 'ports.id'))),
      )
      .orderBy('standard_attr_id'),
  );
  if (ports.length === 0) return [];
  const addresses = await session.rows(
    selectFrom('ipallocations')
      .innerJoin('subnets', 'subnets.id', 'subnet_id')
      .select(['port_id', 'subnet_id', 'ip_address', 'cidr'])
      .where(
        'port_id',
        'in',
        ports.map(({ id }) => id),
      ),
  );
  const byPort = Map.groupBy(addresses, ({ port_id }) => port_id);
  return ports.map(({ device_owner, ...port }) => ({
    ...port,
    router_id,
    type: device_owner,
    isGateway: device_owner === DeviceOwner.routerGateway,
    addresses: byPort.get(port.id) ?? [],
  }));
}
