/** What a VPN holds on to. The use cases that remove these things ask here, in their own transaction. */
import { ServicePortInUse, type Port } from '@deuteron/core/ports';
import { culprits } from '@deuteron/core/resources';
import { DeviceOwner, selectFrom, VpnGatewayRow, VpnServiceRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { RouterInUse, routerPortsOf, routesExcept, type ExtraRoute } from '@deuteron/plugins/router';
import { CONNECTION } from './connections/users.js';
import {
  RouteInUseByVpn,
  SubnetInUseByConnection,
  SubnetInUseByGroup,
  SubnetInUseByService,
  VpnNetworkInUse,
} from './errors.js';
import { peerRoutesOf, TRANSIT } from './services/peer-routes.js';
import { vpnLocks } from './writer.js';

const SERVICE = 'VPN service';

/** Refuses while the router has a service. Neutron may leave a gateway's row after the last service. It holds nothing, and goes with its router. */
export async function releaseRouterFromVpn(tx: Transaction, viewer: Viewer, router_id: string): Promise<void> {
  const services = await tx.find(VpnServiceRow, { router_id });
  if (services.length > 0) throw new RouterInUse(router_id, `delete ${culprits(viewer, SERVICE, services)} first`);
  await tx.delete(VpnGatewayRow, { router_id });
}

/** Follows a change of a locked router's ports, which had addresses on these subnets and may have none now. */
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
  const servicesOfRouter = selectFrom('vpnservices as service').where('service.router_id', '=', routerId);
  const { services, connections } = await allNamed({
    services: session.rows(
      servicesOfRouter
        .leftJoin('vpn_ext_gws as gateway', 'gateway.router_id', 'service.router_id')
        .select(['service.id', 'service.project_id'])
        .where((eb) => eb.or({ 'service.subnet_id': subnetId, 'gateway.transit_subnet_id': subnetId })),
    ),
    connections: session.rows(
      servicesOfRouter
        .innerJoin('ipsec_site_connections as c', 'c.vpnservice_id', 'service.id')
        .innerJoin('vpn_endpoints as e', 'e.endpoint_group_id', 'c.local_ep_group_id')
        .select(['c.id', 'c.project_id'])
        .where('e.endpoint', '=', subnetId),
    ),
  });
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
  const groups = await tx.lock(vpnLocks([subnetId]), () =>
    tx.rows(
      selectFrom('vpn_endpoints as e')
        .innerJoin('vpn_endpoint_groups as g', 'g.id', 'e.endpoint_group_id')
        .innerJoin('subnets', (join) =>
          join.on('subnets.id', '=', subnetId).onRef('g.project_id', '=', 'subnets.project_id'),
        )
        .select(['g.id', 'g.project_id'])
        .where('e.endpoint', '=', subnetId)
        .where('g.endpoint_type', '=', 'subnet'),
    ),
  );
  if (groups.length > 0) throw new SubnetInUseByGroup(subnetId, culprits(viewer, 'endpoint group', groups));
}

const gatewayInUse = selectFrom('vpn_ext_gws as gateway')
  .innerJoin('vpnservices as service', 'service.router_id', 'gateway.router_id')
  .select('gateway.router_id')
  .limit(1);

export async function checkNotTransitNetwork(session: Session, id: string): Promise<void> {
  const gateway = await session.row(gatewayInUse.where('transit_network_id', '=', id));
  if (gateway) throw new VpnNetworkInUse(id, `the VPN services of router ${gateway.router_id}`);
}

export async function checkNotVpnPort(session: Session, { id, device_owner }: Port): Promise<void> {
  if (device_owner !== DeviceOwner.vpnGateway && device_owner !== DeviceOwner.vpnNamespace) return;
  const gateway = await session.row(gatewayInUse.where((eb) => eb.or({ gw_port_id: id, transit_port_id: id })));
  if (gateway) throw new ServicePortInUse(id, device_owner, `the VPN services of router ${gateway.router_id}`);
}
