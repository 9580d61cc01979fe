import type { Revised } from '@deuteron/backends/ovn/engine';
import { DeviceOwner, type SubnetRow } from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import { childrenBy, joinRevision } from '../common.js';

export const METADATA_DEVICE_PREFIX = 'ovnmeta-';

export type DhcpService = Pick<SubnetRow, 'enable_dhcp' | 'ipv6_address_mode'>;

export interface SubnetState
  extends Revised, DhcpService, Pick<SubnetRow, 'network_id' | 'ip_version' | 'cidr' | 'gateway_ip'> {
  readonly mtu: number;
  /** The address that the network's metadata port has on this subnet. */
  readonly metadata_ip: string | null;
  readonly nameservers: readonly string[];
  readonly routes: readonly { destination: string; nexthop: string }[];
}

export async function loadSubnets(session: Session, ids: readonly string[]): Promise<SubnetState[]> {
  const [subnets, nameservers, routes] = await Promise.all([
    session.rows<Omit<SubnetState, 'nameservers' | 'routes'>>(sql`
      SELECT subnets.id, subnets.network_id, ip_version, cidr, gateway_ip, enable_dhcp, ipv6_address_mode, mtu,
        subnets.standard_attr_id, revision_number,
        (SELECT MIN(ip_address) FROM ports STRAIGHT_JOIN ipallocations FORCE INDEX (port_id) ON port_id = ports.id
          WHERE ports.network_id = subnets.network_id AND device_owner = ${DeviceOwner.metadata}
            AND device_id = CONCAT(${METADATA_DEVICE_PREFIX}, subnets.network_id) AND subnet_id = subnets.id) AS metadata_ip
      FROM subnets ${joinRevision('subnets')} JOIN networks ON networks.id = subnets.network_id WHERE subnets.id IN (${ids})`),
    session.rows<{ subnet_id: string; address: string }>(sql`
      SELECT subnet_id, address FROM dnsnameservers WHERE subnet_id IN (${ids}) ORDER BY dnsnameservers.order, address`),
    session.rows<{ subnet_id: string; destination: string; nexthop: string }>(sql`
      SELECT subnet_id, destination, nexthop FROM subnetroutes WHERE subnet_id IN (${ids}) ORDER BY destination, nexthop`),
  ]);
  const nameserversOf = childrenBy(nameservers, ({ subnet_id }) => subnet_id);
  const routesOf = childrenBy(routes, ({ subnet_id }) => subnet_id);
  return subnets.map((subnet) => ({
    ...subnet,
    nameservers: nameserversOf(subnet.id).map(({ address }) => address),
    routes: routesOf(subnet.id),
  }));
}
