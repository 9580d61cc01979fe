import { versionOf } from '@deuteron/ip';
import type { VpnServiceRow } from '@deuteron/model';
import type { RouterPort } from '@deuteron/plugins/router';

export type ExternalAddresses = Pick<VpnServiceRow, 'external_v4_ip' | 'external_v6_ip'>;

export function gatewayAddresses(routerPorts: readonly RouterPort[]): string[] {
  return routerPorts.find(({ isGateway }) => isGateway)?.addresses.map(({ ip_address }) => ip_address) ?? [];
}

/** Tunnels end on one address of each IP version. A service keeps those that the gateway still has. */
export function externalAddresses(addresses: readonly string[], present?: ExternalAddresses): ExternalAddresses {
  const choose = (version: number, kept?: string | null) =>
    addresses.find((address) => address === kept) ?? addresses.find((each) => versionOf(each) === version) ?? null;
  return { external_v4_ip: choose(4, present?.external_v4_ip), external_v6_ip: choose(6, present?.external_v6_ip) };
}
