import type { AddressRange, Cidr } from '@deuteron/ip';
import type { IpAllocationRow } from '@deuteron/model';

export interface FixedIp {
  subnet_id: string;
  ip_address: string;
}

export type FixedIpRequest = Partial<FixedIp>;

export type IpAllocationMode = 'immediate' | 'deferred' | 'none';

export interface AddressedPort {
  readonly id: string;
  readonly network_id: string;
  readonly mac_address: string;
  readonly device_owner: string;
  /** Empty for a port that is not bound. */
  readonly host: string;
  /** Left out to have a new port's addresses chosen, or an existing one's kept. */
  readonly fixed_ips?: readonly FixedIpRequest[];
}

export interface Allocation {
  ip_allocation: IpAllocationMode;
  addresses: IpAllocationRow[];
  /** The segments that the addresses are on, if the network is routed. */
  segmentIds: string[];
}

export interface PortBefore<Mode = IpAllocationMode | null> {
  readonly mac_address: string;
  readonly host: string;
  readonly fixed_ips: readonly FixedIp[];
  readonly ip_allocation: Mode;
}

/** A subnet as allocation sees it. */
export interface AddressSpace {
  readonly id: string;
  /** Its key in the `ipam*` tables. */
  readonly ipamId: string;
  readonly cidr: Cidr;
  readonly pools: readonly AddressRange[];
  /** Whether hosts derive their address from their MAC. */
  readonly automatic: boolean;
  readonly dhcp: boolean;
  readonly serviceTypes: readonly string[];
  readonly segmentId: string | null;
  /** Of the hosts that were asked about, those that reach its segment, in lower case. */
  readonly hosts: readonly string[];
}

export interface SpecificAddressRequest {
  readonly subnet: AddressSpace;
  readonly address: string;
}

/** Any one address from these subnets. */
export interface AnyAddressRequest {
  readonly among: readonly AddressSpace[];
  readonly lowest: boolean;
}

export type AddressRequest = SpecificAddressRequest | AnyAddressRequest;
