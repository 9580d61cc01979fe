import { TunnelEndpoints, type TunnelEndpoint } from '@deuteron/backends/agents/ml2';
import { Networks, type Network } from '@deuteron/core/networks';
import { Ports, type Port } from '@deuteron/core/ports';
import { PortBindingRow } from '@deuteron/model';
import { Database } from '@deuteron/platform/database';
import { defineTopic, RemoteFailure, RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { byIds, EVERYTHING } from '@deuteron/platform/rest';
import { Payload } from '@nestjs/microservices';
import { IsIP, IsString, IsUUID } from 'class-validator';
import { HostRequest } from './requests.js';

class TunnelRequest extends HostRequest {
  @IsIP() tunnel_ip!: string;
  @IsString() tunnel_type!: string;
}

class NetworkRequest {
  @IsUUID('loose') network!: string;
}

class VnicRequest extends HostRequest {
  @IsString() vnic_type!: string;
}

const OVS = defineTopic<{
  tunnel_sync(args: TunnelRequest): { tunnels: TunnelEndpoint[] };
  get_network_details(args: NetworkRequest): Network;
  get_ports_by_vnic_type_and_host(args: VnicRequest): Port[];
}>({ topic: 'q-plugin', version: '1.9' });

/** What an Open vSwitch agent asks, beside versioned objects and distributed routing. */
@RpcController(OVS)
export class OvsController {
  constructor(
    private readonly db: Database,
    private readonly endpoints: TunnelEndpoints,
    private readonly networks: Networks,
    private readonly ports: Ports,
  ) {}

  @RpcMethod(OVS, 'tunnel_sync')
  async syncTunnels(
    @Payload() { tunnel_type, host, tunnel_ip }: TunnelRequest,
  ): Promise<{ tunnels: TunnelEndpoint[] }> {
    return { tunnels: await this.endpoints.register(tunnel_type, host, tunnel_ip) };
  }

  @RpcMethod(OVS, 'get_network_details')
  async network(@Payload() { network: net_id }: NetworkRequest): Promise<Network> {
    const [network] = await this.db.snapshot((session) => this.networks.read(session, byIds(EVERYTHING, [net_id])));
    if (network) return network;
    const details = { module: 'neutron_lib.exceptions', kwargs: { net_id } };
    throw new RemoteFailure('NetworkNotFound', `There is no network ${net_id}.`, details);
  }

  /** An agent on a SmartNIC plugs the ports of its bare-metal node itself. */
  @RpcMethod(OVS, 'get_ports_by_vnic_type_and_host')
  portsOfType(@Payload() { vnic_type, host }: VnicRequest): Promise<Port[]> {
    return this.db.snapshot(async (session) => {
      const ids = (await session.find(PortBindingRow, { vnic_type, host })).map(({ port_id }) => port_id);
      return ids.length > 0 ? this.ports.read(session, byIds(EVERYTHING, ids)) : [];
    });
  }
}
