/** A VPN gateway's ports, transit network and routes cannot be removed while its router has a service. */
import { NetworkHooks } from '@deuteron/core/networks';
import { PortHooks, ServicePortInUse, type Port } from '@deuteron/core/ports';
import { DeviceOwner, selectFrom, VpnGatewayRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import type { Caller, Viewer } from '@deuteron/platform/rest';
import { RouterHooks, routesExcept, type ExtraRoute } from '@deuteron/plugins/router';
import { RouteInUseByVpn, VpnNetworkInUse } from '@deuteron/plugins/vpn';
import { Injectable, Module } from '@nestjs/common';
import { peerRoutesOf, TRANSIT } from './peer-routes.js';

const gatewayInUse = selectFrom('vpn_ext_gws as gateway')
  .innerJoin('vpnservices as service', 'service.router_id', 'gateway.router_id')
  .select('gateway.router_id')
  .limit(1);

async function checkNotVpnPort(session: Session, { id, device_owner }: Port): Promise<void> {
  if (device_owner !== DeviceOwner.vpnGateway && device_owner !== DeviceOwner.vpnNamespace) return;
  const gateway = await session.row(gatewayInUse.where((eb) => eb.or({ gw_port_id: id, transit_port_id: id })));
  if (gateway) throw new ServicePortInUse(id, device_owner, `the VPN services of router ${gateway.router_id}`);
}

@Injectable()
class VpnGatewayPortHooks extends PortHooks {
  override async beforeDelete(tx: Transaction, _caller: Caller, ports: readonly Port[]): Promise<void> {
    await Promise.all(ports.map((port) => checkNotVpnPort(tx, port)));
  }
}

@Injectable()
class VpnGatewayNetworkHooks extends NetworkHooks {
  override async beforeDelete(tx: Transaction, _viewer: Viewer, id: string): Promise<void> {
    const gateway = await tx.row(gatewayInUse.where('transit_network_id', '=', id));
    if (gateway) throw new VpnNetworkInUse(id, `the VPN services of router ${gateway.router_id}`);
  }
}

@Injectable()
class VpnGatewayRouterHooks extends RouterHooks {
  override async beforeRoutesRemoved(session: Session, routerId: string, routes: readonly ExtraRoute[]): Promise<void> {
    if (!routes.some(({ nexthop }) => nexthop === TRANSIT.namespace)) return;
    const needed = await peerRoutesOf(session, routerId);
    const [lost] = routesExcept(needed, routesExcept(needed, routes));
    if (lost) throw new RouteInUseByVpn(lost.destination);
  }

  /** Neutron may leave a gateway's row after the last service. If a service remains, the plugin's veto undoes this. */
  override async beforeDelete(tx: Transaction, _viewer: Viewer, router_id: string): Promise<void> {
    await tx.delete(VpnGatewayRow, { router_id });
  }
}

@Module({ providers: [VpnGatewayPortHooks, VpnGatewayNetworkHooks, VpnGatewayRouterHooks] })
export class VpnGatewayHooksModule {}
