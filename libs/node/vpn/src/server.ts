import { IPSEC_DRIVER } from '@deuteron/bus';
import type { HostedService, ServiceStatus, SubnetInfo, TransitDetails } from '@deuteron/bus';
import { RpcClient } from '@deuteron/platform/messaging';
import { Config, DefaultOptions } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';

/** Neutron's server would otherwise show the agent nothing, since it belongs to no project. */
const AS_ADMIN = { context: { is_admin: true, roles: ['admin'], user_id: null, project_id: null } };

export interface Attachment extends TransitDetails {
  /** Those of the gateway port's addresses. */
  readonly subnets: SubnetInfo[];
}

/** The `vpnaas` service, or Neutron's server. */
@Injectable()
export class Server {
  private readonly host: string;

  constructor(
    private readonly rpc: RpcClient,
    config: Config,
  ) {
    this.host = config.get(DefaultOptions).host;
  }

  services(): Promise<HostedService[]> {
    return this.rpc.call(IPSEC_DRIVER, 'get_vpn_services_on_host', { host: this.host }, AS_ADMIN);
  }

  async attachment(router_id: string): Promise<Attachment> {
    const details = await this.rpc.call(IPSEC_DRIVER, 'get_vpn_transit_network_details', { router_id }, AS_ADMIN);
    const subnets = await Promise.all(
      details.gw_port.fixed_ips.map(({ subnet_id }) =>
        this.rpc.call(IPSEC_DRIVER, 'get_subnet_info', { subnet_id }, AS_ADMIN),
      ),
    );
    return { ...details, subnets: subnets.filter((subnet) => subnet !== null) };
  }

  async report(status: ServiceStatus[]): Promise<void> {
    await this.rpc.call(IPSEC_DRIVER, 'update_status', { status }, AS_ADMIN);
  }
}
