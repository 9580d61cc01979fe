/** What a VPN holds on to. The use cases that remove these things ask here, in their own transaction. */
import { culprits } from '@deuteron/domain/common';
import { ServicePortInUse, type Port } from '@deuteron/domain/ports';
import { RouterInUse, routesExcept, type ExtraRoute } from '@deuteron/domain/routing';
import { DeviceOwner, VpnGatewayRow, VpnServiceRow } from '@deuteron/model';
import { sql, type Session, type Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { CONNECTION } from './connections/users.js';
import {
  RouteInUseByVpn,
  SubnetInUseByConnection,
  SubnetInUseByGroup,
  SubnetInUseByService,
  VpnNetworkInUse,
} from './errors.js';
import { peerRoutesOf, TRANSIT } from './services/peer-routes.js';
import { hold } from './writer.js';

type User = Pick<VpnServiceRow, 'id' | 'project_id'>;

const SERVICE = 'VPN service';

export async function checkRouterHasNoVpn(session: Session, viewer: Viewer, router_id: string): Promise<void> {
  const services = await session.find(VpnServiceRow, { router_id });
  if (services.length > 0) throw new RouterInUse(router_id, `delete ${culprits(viewer, SERVICE, services)} first`);
}

/** The router must have been claimed. */
export async function checkSubnetCanLeaveRouter(
  session: Session,
  viewer: Viewer,
  routerId: string,
  subnetId: string,
): Promise<void> {
  const [services, connections] = await Promise.all([
    session.rows<User>(sql`
      SELECT service.id, service.project_id FROM vpnservices service LEFT JOIN vpn_ext_gws gateway USING (router_id)
      WHERE service.router_id = ${routerId} AND ${subnetId} IN (service.subnet_id, gateway.transit_subnet_id)`),
    session.rows<User>(sql`
      SELECT c.id, c.project_id FROM vpnservices service JOIN ipsec_site_connections c ON c.vpnservice_id = service.id
        JOIN vpn_endpoints e ON e.endpoint_group_id = c.local_ep_group_id
      WHERE service.router_id = ${routerId} AND e.endpoint = ${subnetId}`),
  ]);
  if (services.length > 0) throw new SubnetInUseByService(subnetId, culprits(viewer, SERVICE, services));
  if (connections.length > 0) throw new SubnetInUseByConnection(subnetId, culprits(viewer, CONNECTION, connections));
}

export async function checkRoutesCanGo(
  session: Session,
  routerId: string,
  routes: readonly ExtraRoute[],
): Promise<void> {
  if (!routes.some(({ nexthop }) => nexthop === TRANSIT.namespace)) return;
  const needed = await peerRoutesOf(session, routerId);
  const [lost] = routesExcept(needed, routesExcept(needed, routes));
  if (lost) throw new RouteInUseByVpn(lost.destination);
}

/** A group of another project, which may name any subnet that it sees, does not keep the owner from deleting it. */
export async function checkSubnetInNoGroup(tx: Transaction, viewer: Viewer, subnetId: string): Promise<void> {
  const [, groups] = await Promise.all([
    hold(tx, [subnetId]),
    tx.rows<User>(sql`
      SELECT g.id, g.project_id FROM vpn_endpoints e JOIN vpn_endpoint_groups g ON g.id = e.endpoint_group_id
        JOIN subnets ON subnets.id = ${subnetId} AND g.project_id = subnets.project_id
      WHERE e.endpoint = ${subnetId} AND g.endpoint_type = 'subnet'`),
  ]);
  if (groups.length > 0) throw new SubnetInUseByGroup(subnetId, culprits(viewer, 'endpoint group', groups));
}

export async function checkNotTransitNetwork(session: Session, id: string): Promise<void> {
  const gateway = await session.findOne(VpnGatewayRow, { transit_network_id: id });
  if (gateway) throw new VpnNetworkInUse(id, `the VPN services of router ${gateway.router_id}`);
}

export async function checkNotVpnPort(session: Session, { id, device_owner }: Port): Promise<void> {
  if (device_owner !== DeviceOwner.vpnGateway && device_owner !== DeviceOwner.vpnNamespace) return;
  const gateway = await session.row<VpnGatewayRow>(
    sql`SELECT router_id FROM vpn_ext_gws WHERE gw_port_id = ${id} OR transit_port_id = ${id}`,
  );
  if (gateway) throw new ServicePortInUse(id, device_owner, `the VPN services of router ${gateway.router_id}`);
}
