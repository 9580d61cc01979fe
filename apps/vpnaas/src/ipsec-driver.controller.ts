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
import { Database } from '@deuteron/platform/database';
import { RemoteFailure, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { byIds, EVERYTHING } from '@deuteron/platform/rest';
import { describeServices, recordStatuses, VpnBackend } from '@deuteron/plugins/vpn';
import { Payload } from '@nestjs/microservices';

/** The topic that VPN agents call, ours and upstream's alike. */
@RpcController({ ...IPSEC_DRIVER, addressable: true })
export class IpsecDriverController {
  constructor(
    private readonly db: Database,
    private readonly backend: VpnBackend,
    private readonly subnets: Subnets,
  ) {}

  @RpcMethod(IPSEC_DRIVER, 'get_vpn_services_on_host')
  services(@Payload() { host }: ServicesOnHostRequest): Promise<HostedService[]> {
    return this.db.snapshot(async (session) => describeServices(session, await this.backend.servicesOn(session, host)));
  }

  @RpcMethod(IPSEC_DRIVER, 'get_vpn_transit_network_details')
  transitDetails(@Payload() { router_id }: TransitDetailsRequest): Promise<TransitDetails> {
    const { agents } = this.backend;
    if (!agents) throw new RemoteFailure('VPNGatewayNotReady', 'This cloud builds no VPN gateways.');
    return this.db.snapshot((session) => agents.transitDetails(session, router_id));
  }

  @RpcMethod(IPSEC_DRIVER, 'get_subnet_info')
  async subnetInfo(@Payload() { subnet_id }: SubnetInfoRequest): Promise<SubnetInfo | null> {
    const [subnet] = await this.db.snapshot((session) => this.subnets.read(session, byIds(EVERYTHING, [subnet_id])));
    return subnet ?? null;
  }

  @RpcMethod(IPSEC_DRIVER, 'update_status')
  updateStatus(@Payload() { status }: UpdateStatusRequest): Promise<void> {
    return this.db.transaction('update_vpn_status', (tx) => recordStatuses(tx, this.backend, status));
  }
}
