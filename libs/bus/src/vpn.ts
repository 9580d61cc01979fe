/** The messages between `vpnaas` and the VPN agents. They are neutron-vpnaas's, so either side may be upstream's. */
import type { IkePolicyRow, IpsecPolicyRow, SiteConnectionRow, VpnServiceRow } from '@deuteron/model';
import { defineTopic } from '@deuteron/platform/messaging';
import { IsArray, IsObject, IsString } from 'class-validator';

/** Where agents call the server. */
export const IPSEC_DRIVER = defineTopic<{
  get_vpn_services_on_host(args: ServicesOnHostRequest): HostedService[];
  get_vpn_transit_network_details(args: TransitDetailsRequest): TransitDetails;
  get_subnet_info(args: SubnetInfoRequest): SubnetInfo | null;
  update_status(args: UpdateStatusRequest): void;
}>({ topic: 'ipsec_driver', version: '1.0' });

/** Where the server reaches an agent, with its host as the `server`. */
export const IPSEC_AGENT = defineTopic<{
  vpnservice_updated(args: ServiceUpdatedRequest): void;
  vpnservice_added_to_agent(args: AddedToAgentRequest): void;
  vpnservice_removed_from_agent(args: RemovedFromAgentRequest): void;
}>({ topic: 'ipsec_agent', version: '1.0' });

export class ServicesOnHostRequest {
  @IsString() host!: string;
}

/** Only a service that has a connection is sent. Those that are administratively down are sent too. */
export interface HostedService extends VpnServiceRow {
  /** The service's own subnet, or else the first local one of its first connection. */
  subnet: { cidr: string };
  external_ip: string | null;
  ipsec_site_connections: HostedConnection[];
}

/** Unless `peer_id` and `local_id` (if there is one) are both IP addresses, each is sent with an `@` before it. */
export interface HostedConnection extends SiteConnectionRow {
  ikepolicy: IkePolicyRow;
  ipsecpolicy: IpsecPolicyRow;
  local_cidrs: string[];
  peer_cidrs: string[];
  local_ip_vers: 4 | 6;
  /** The service's address in the family of `peer_address`, which is always an IP address. */
  external_ip: string | null;
}

export class TransitDetailsRequest {
  @IsString() router_id!: string;
}

export interface VpnPort {
  id: string;
  network_id: string;
  mac_address: string;
  fixed_ips: { subnet_id: string; ip_address: string }[];
}

export interface TransitDetails {
  /** On the router's external network. */
  gw_port: VpnPort;
  /** On the network that joins the namespace to the router. */
  transit_port: VpnPort;
  /** The router's address on that network. */
  transit_gateway_ip: string;
  external_network: { id: string; mtu: number };
}

export class SubnetInfoRequest {
  @IsString() subnet_id!: string;
}

export interface SubnetInfo {
  id: string;
  cidr: string;
  ip_version: number;
  gateway_ip: string | null;
}

export interface ReportedStatus {
  /** `ACTIVE`, `DOWN` or `ERROR`. */
  status: string;
  /** Without this, a status of `PENDING_*` stays. */
  updated_pending_status: boolean;
}

export interface ConnectionStatus extends ReportedStatus {
  /** Why it is not up. Upstream's agent sends none, and upstream's server ignores it. */
  reason?: string;
}

export interface ServiceStatus extends ReportedStatus {
  id: string;
  /** By the connection's id. */
  ipsec_site_connections: Record<string, ConnectionStatus>;
}

export class UpdateStatusRequest {
  @IsArray() @IsObject({ each: true }) status!: ServiceStatus[];
}

export class ServiceUpdatedRequest {
  @IsObject() router!: { id: string };
}

export class AddedToAgentRequest {
  @IsArray() @IsString({ each: true }) router_ids!: string[];
}

export class RemovedFromAgentRequest {
  @IsString() router_id!: string;
}

/** The `reason` that our agent gives for a tunnel that is down. */
export const TunnelReason = {
  authentication: 'authentication failed: check the key, the local id and the peer id at both ends',
  proposal: 'no proposal chosen: the IKE or IPsec policies of the two ends differ',
  selectors: 'traffic selectors unacceptable: the subnets of the two ends do not mirror each other',
  kernel: "the node's kernel refused the IPsec SA: it may lack the protocol, mode or algorithm",
  unreachable: 'peer unreachable: it does not answer on UDP port 500',
  negotiating: 'negotiating with the peer',
  waiting: 'waiting for the peer to initiate',
  disabled: 'administratively down',
} as const;
