/** Reads the load balancers of ovn-octavia-provider, which are never written here. */
import { Lookup, type NbRow, type Observed } from '@deuteron/backends/ovn/engine';
import { ExternalId } from '@deuteron/ovn-schema';

type Balancer = NbRow<'Load_Balancer'>;

const VIP_PORT_KEY = 'neutron:vip_port_id';

/** Each `pool_<id>` key lists its members as `member_<id>_<address>:<port>_<subnet id>`. */
function membersOf({ external_ids }: Balancer): { address: string; subnetId: string }[] {
  return Object.entries(external_ids)
    .flatMap(([key, members]) => (key.startsWith('pool_') ? members.split(',') : []))
    .flatMap((member) => {
      const [, address, subnetId] = /^member_[^_]+_([^_]+):\d+_([^_]+)/.exec(member) ?? [];
      return address && subnetId ? [{ address, subnetId }] : [];
    });
}

const balancersByMember = new Lookup('Load_Balancer', (balancer) =>
  membersOf(balancer).map(({ address, subnetId }) => `${subnetId} ${address}`),
);
const balancersByVipPort = new Lookup('Load_Balancer', ({ external_ids }) => external_ids[VIP_PORT_KEY]);
const natsByFixedAddress = new Lookup('NAT', ({ logical_ip, type }) => (type === 'snat' ? undefined : logical_ip));

export function vipPortsServedBy(observed: Observed, address: string, subnetId: string): string[] {
  return observed
    .find(balancersByMember, `${subnetId} ${address}`)
    .flatMap(({ external_ids }) => external_ids[VIP_PORT_KEY] ?? []);
}

export function balancersOn(observed: Observed, vipPortId: string): Balancer[] {
  return observed.find(balancersByVipPort, vipPortId);
}

/** A NAT row does not name its subnet, so these may include floating IPs of the same address on other networks. */
export function floatingIpsOfMembers(observed: Observed, balancer: Balancer, before?: Balancer): string[] {
  const addressesOf = (row?: Balancer) => new Set(row && membersOf(row).map(({ address }) => address));
  return [...addressesOf(balancer).difference(addressesOf(before))]
    .flatMap((address) => observed.find(natsByFixedAddress, address))
    .flatMap(({ external_ids }) => external_ids[ExternalId.fipId] ?? []);
}
