/** What a VPN holds on to. The use cases that remove these things ask here, in their own transaction. */
import { ServicePortInUse, type Port } from '@deuteron/core/ports';
import { culprits } from '@deuteron/core/resources';
import { DeviceOwner, VpnGatewayRow, VpnServiceRow } from '@deuteron/model';
import { sql, type Session, type Sql, type Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { routerPortsOf, RouterInUse, routesExcept, type ExtraRoute } from '@deuteron/plugins/router';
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

/** Refuses while the router has a service. Neutron may leave a gateway's row after the last service. It holds nothing, and goes with its router. */
export async function releaseRouterFromVpn(tx: Transaction, viewer: Viewer, router_id: string): Promise<void> {
  const services = await tx.find(VpnServiceRow, { router_id });
  if (services.length > 0) throw new RouterInUse(router_id, `delete ${culprits(viewer, SERVICE, services)} first`);
  await tx.delete(VpnGatewayRow, { router_id });
}

/** Follows a change of a claimed router's ports, which had addresses on these subnets and may have none now. */
export async function checkSubnetsCanLeaveRouter(
  session: Session,
  viewer: Viewer,
  routerId: string,
  subnetIds: readonly string[],
): Promise<void> {
  const kept = (await routerPortsOf(session, routerId)).flatMap(({ addresses }) =>
    addresses.map(({ subnet_id }) => subnet_id),
  );
  const lost = subnetIds.filter((id) => !kept.includes(id));
  await Promise.all(lost.map((id) => checkSubnetCanLeaveRouter(session, viewer, routerId, id)));
}

async function checkSubnetCanLeaveRouter(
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

function gatewayInUse(session: Session, condition: Sql): Promise<Pick<VpnGatewayRow, 'router_id'> | undefined> {
  return session.row(
    sql`SELECT router_id FROM vpn_ext_gws JOIN vpnservices USING (router_id) WHERE ${condition} LIMIT 1`,
  );
}

export async function checkNotTransitNetwork(session: Session, id: string): Promise<void> {
  const gateway = await gatewayInUse(session, sql`transit_network_id = ${id}`);
  if (gateway) throw new VpnNetworkInUse(id, `the VPN services of router ${gateway.router_id}`);
}

export async function checkNotVpnPort(session: Session, { id, device_owner }: Port): Promise<void> {
  if (device_owner !== DeviceOwner.vpnGateway && device_owner !== DeviceOwner.vpnNamespace) return;
  const gateway = await gatewayInUse(session, sql`gw_port_id = ${id} OR transit_port_id = ${id}`);
  if (gateway) throw new ServicePortInUse(id, device_owner, `the VPN services of router ${gateway.router_id}`);
}
