import { isNetworkDevice } from '@deuteron/model';
import type { PortType } from './binding.js';
import type { AddressPair, PortState } from './load.js';

export function isFiltered(port: PortState, type: PortType): boolean {
  return Boolean(port.port_security_enabled) && !isNetworkDevice(port.device_owner) && type !== 'vtep';
}

function entry(mac: string, ips: readonly { ip_address: string }[]): string {
  return [mac, ...ips.map(({ ip_address }) => ip_address)].join(' ');
}

function pairsWithOtherMacs({ pairs, mac_address }: PortState): AddressPair[] {
  return pairs.filter((pair) => pair.mac_address !== mac_address);
}

/** What the port may send from and receive on. */
export function portSecurityOf(port: PortState, type: PortType): string[] {
  if (!isFiltered(port, type)) return [];
  const { mac_address, fixed_ips, pairs } = port;
  const others = pairsWithOtherMacs(port).map((pair) => entry(pair.mac_address, [pair]));
  return [
    entry(mac_address, [...fixed_ips, ...pairs.filter((pair) => pair.mac_address === mac_address)]),
    ...others,
    // VRRP answers ARP for the virtual MAC in frames that come from the port's own.
    ...others.map((other) => `VRRPv3 ${mac_address} ${other}`),
  ];
}

/** The load balancer answers for such a port's address, and the switch must not do so first. */
function isLoadBalancerVip({ name, device_owner, vif_type }: PortState): boolean {
  return name?.startsWith('ovn-lb-vip-') === true && device_owner === '' && vif_type === 'unbound';
}

/** What the switch delivers to the port. An unfiltered port also gets the frames for MACs that nobody has declared. */
export function addressesOf(port: PortState, type: PortType, hasDhcp: boolean): string[] {
  if (type === 'router') return ['router'];
  if (type === 'vtep') return ['unknown'];
  if (isLoadBalancerVip(port)) return [];
  const own = entry(port.mac_address, port.fixed_ips);
  if (isFiltered(port, type)) return [own, ...pairsWithOtherMacs(port).map(({ mac_address }) => mac_address)];
  if (type !== '') return [own];
  return hasDhcp || port.device_owner === 'network:vpn_router_gateway' ? [own, 'unknown'] : ['unknown'];
}
