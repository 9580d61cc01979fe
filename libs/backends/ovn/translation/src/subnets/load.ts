import type { Revised } from '@deuteron/backends/ovn/engine';
import { DeviceOwner, selectFrom, type SubnetRow } from '@deuteron/model';
import { precompiled, sql, type Session, type SqlList } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import { childrenBy } from '../common.js';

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

const METADATA_IP = sql<string | null>`(SELECT MIN(ip_address)
  FROM ports STRAIGHT_JOIN ipallocations FORCE INDEX (port_id) ON port_id = ports.id
  WHERE ports.network_id = subnets.network_id AND device_owner = BINARY ${DeviceOwner.metadata}
    AND device_id = BINARY CONCAT(${METADATA_DEVICE_PREFIX}, subnets.network_id) AND subnet_id = subnets.id)`;

const subnetsQuery = precompiled((ids: SqlList<string>) =>
  selectFrom('subnets')
    .innerJoin('standardattributes', 'standardattributes.id', 'subnets.standard_attr_id')
    .innerJoin('networks', 'networks.id', 'subnets.network_id')
    .select([
      'subnets.id',
      'subnets.network_id',
      'ip_version',
      'cidr',
      'gateway_ip',
      'enable_dhcp',
      'ipv6_address_mode',
      'mtu',
      'subnets.standard_attr_id',
      'revision_number',
      METADATA_IP.as('metadata_ip'),
    ])
    .where('subnets.id', 'in', ids),
);

const nameserversQuery = precompiled((subnetIds: SqlList<string>) =>
  selectFrom('dnsnameservers')
    .select(['subnet_id', 'address'])
    .where('subnet_id', 'in', subnetIds)
    .orderBy('order')
    .orderBy('address'),
);

const routesQuery = precompiled((subnetIds: SqlList<string>) =>
  selectFrom('subnetroutes')
    .select(['subnet_id', 'destination', 'nexthop'])
    .where('subnet_id', 'in', subnetIds)
    .orderBy('destination')
    .orderBy('nexthop'),
);

export async function loadSubnets(session: Session, ids: readonly string[]): Promise<SubnetState[]> {
  const { subnets, nameservers, routes } = await allNamed({
    subnets: session.rows(subnetsQuery(ids)),
    nameservers: session.rows(nameserversQuery(ids)),
    routes: session.rows(routesQuery(ids)),
  });
  const nameserversOf = childrenBy(nameservers, ({ subnet_id }) => subnet_id);
  const routesOf = childrenBy(routes, ({ subnet_id }) => subnet_id);
  return subnets.map((subnet) => ({
    ...subnet,
    nameservers: nameserversOf(subnet.id).map(({ address }) => address),
    routes: routesOf(subnet.id),
  }));
}
