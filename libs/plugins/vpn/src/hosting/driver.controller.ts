import {
  IPSEC_DRIVER,
  ServicesOnHostRequest,
  SubnetInfoRequest,
  TransitDetailsRequest,
  UpdateStatusRequest,
  type HostedService,
  type SubnetInfo,
  type TransitDetails,
} from '@deuteron/bus';
import { Subnets } from '@deuteron/core/addressing';
import { Networks } from '@deuteron/core/networks';
import { Ports } from '@deuteron/core/ports';
import { VpnGatewayRow } from '@deuteron/model';
import { Database } from '@deuteron/platform/database';
import { RemoteFailure, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { byIds, EVERYTHING } from '@deuteron/platform/rest';
import { Payload } from '@nestjs/microservices';
import { TRANSIT } from '../services/peer-routes.js';
import { servicesOnHost } from './hosted-services.js';
import { recordStatuses } from './statuses.js';

/** The topic that VPN agents call, ours and upstream's alike. */
@RpcController({ ...IPSEC_DRIVER, addressable: true })
export class DriverController {
  constructor(
    private readonly db: Database,
    private readonly ports: Ports,
    private readonly networks: Networks,
    private readonly subnets: Subnets,
  ) {}

  @RpcMethod(IPSEC_DRIVER, 'get_vpn_services_on_host')
  services(@Payload() { host }: ServicesOnHostRequest): Promise<HostedService[]> {
    return this.db.snapshot((session) => servicesOnHost(session, host));
  }

  @RpcMethod(IPSEC_DRIVER, 'get_vpn_transit_network_details')
  transitDetails(@Payload() { router_id }: TransitDetailsRequest): Promise<TransitDetails> {
    return this.db.snapshot(async (session) => {
      const gateway = await session.findOne(VpnGatewayRow, { router_id });
      if (!gateway?.gw_port_id || !gateway.transit_port_id)
        throw new RemoteFailure('VPNGatewayNotReady', `Router ${router_id} has no VPN gateway.`);
      const [gw_port, transit_port] = await Promise.all([
        this.ports.get(session, EVERYTHING, gateway.gw_port_id),
        this.ports.get(session, EVERYTHING, gateway.transit_port_id),
      ]);
      const external_network = await this.networks.get(session, EVERYTHING, gw_port.network_id);
      return { gw_port, transit_port, external_network, transit_gateway_ip: TRANSIT.router };
    });
  }

  @RpcMethod(IPSEC_DRIVER, 'get_subnet_info')
  async subnetInfo(@Payload() { subnet_id }: SubnetInfoRequest): Promise<SubnetInfo | null> {
    const [subnet] = await this.db.snapshot((session) => this.subnets.read(session, byIds(EVERYTHING, [subnet_id])));
    return subnet ?? null;
  }

  @RpcMethod(IPSEC_DRIVER, 'update_status')
  updateStatus(@Payload() { status }: UpdateStatusRequest): Promise<void> {
    return this.db.transaction('update_vpn_status', (tx) => recordStatuses(tx, status));
  }
}
