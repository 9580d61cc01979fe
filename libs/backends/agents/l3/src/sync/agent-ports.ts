/** Ports as the L3 agent plugs them into a namespace. */
import { childrenOf } from '@deuteron/core/resources';
import { Cidr } from '@deuteron/ip';
import { DeviceOwner, NameserverRow, selectFrom, storedBinding, type PortRow, type SubnetRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';

interface AgentSubnet extends Pick<SubnetRow, 'id' | 'cidr' | 'gateway_ip' | 'ipv6_ra_mode' | 'subnetpool_id'> {
  dns_nameservers: string[];
}

/** The agent sets a gateway up again when anything in its port differs, so there is no revision and the order is fixed. */
export interface AgentPort extends Omit<PortRow, 'standard_attr_id' | 'ip_allocation'> {
  'binding:host_id': string;
  'binding:vif_type': string;
  mtu: number;
  fixed_ips: { subnet_id: string; ip_address: string; prefixlen: number }[];
  subnets: AgentSubnet[];
  /** The network's other subnets, which get on-link routes. */
  extra_subnets: AgentSubnet[];
  address_scopes: Record<4 | 6, string | null>;
}

interface NetworkSubnet {
  readonly info: AgentSubnet;
  readonly network_id: string;
  readonly segment_id: string | null;
  readonly ip_version: number;
  readonly address_scope_id: string | null;
  readonly prefixlen: number;
}

async function subnetsOf(session: Session, networkIds: readonly string[]): Promise<Map<string, NetworkSubnet[]>> {
  const rows = await session.rows(
    selectFrom('subnets as s')
      .leftJoin('subnetpools as pool', 'pool.id', 's.subnetpool_id')
      .select(['s.id', 's.cidr', 's.gateway_ip', 's.ipv6_ra_mode', 's.subnetpool_id'])
      .select(['s.network_id', 's.segment_id', 's.ip_version', 'pool.address_scope_id'])
      .where('s.network_id', 'in', networkIds)
      .orderBy('s.ip_version')
      .orderBy('s.standard_attr_id'),
  );
  const nameserversOf = await childrenOf(
    session,
    NameserverRow,
    'subnet_id',
    rows.map(({ id }) => id),
  );
  const subnets = rows.map(({ network_id, segment_id, ip_version, address_scope_id, ...subnet }) => {
    const nameservers = nameserversOf(subnet.id).sort((a, b) => a.order - b.order);
    const info = { ...subnet, dns_nameservers: nameservers.map(({ address }) => address) };
    return {
      info,
      network_id,
      segment_id,
      ip_version,
      address_scope_id,
      prefixlen: Cidr.parse(info.cidr).prefixLength,
    };
  });
  return Map.groupBy(subnets, ({ network_id }) => network_id);
}

function addressing(
  deviceOwner: string,
  addresses: readonly { subnet_id: string; ip_address: string }[],
  subnets: readonly NetworkSubnet[],
): Pick<AgentPort, 'fixed_ips' | 'subnets' | 'extra_subnets' | 'address_scopes'> {
  const addressesOn = ({ info }: NetworkSubnet) => addresses.filter(({ subnet_id }) => subnet_id === info.id);
  const own = subnets.filter((subnet) => addressesOn(subnet).length > 0);
  const isOutside = deviceOwner === DeviceOwner.routerGateway || deviceOwner === DeviceOwner.floatingIpAgentGateway;
  // On a routed provider network, the subnets of other segments are not on the link.
  const onLink = ({ segment_id }: NetworkSubnet) => !isOutside || segment_id === own[0]?.segment_id;
  const scopeOf = (version: number) =>
    subnets.find(({ ip_version }) => ip_version === version)?.address_scope_id ?? null;
  return {
    fixed_ips: own.flatMap((subnet) =>
      addressesOn(subnet).map(({ subnet_id, ip_address }) => ({ subnet_id, ip_address, prefixlen: subnet.prefixlen })),
    ),
    subnets: own.map(({ info }) => info),
    extra_subnets: subnets.filter((subnet) => !own.includes(subnet) && onLink(subnet)).map(({ info }) => info),
    address_scopes: { 4: scopeOf(4), 6: scopeOf(6) },
  };
}

/** Takes four queries, however many ports there are. */
export async function readAgentPorts(session: Session, ids: readonly string[]): Promise<Map<string, AgentPort>> {
  if (ids.length === 0) return new Map();
  const { ports, addresses } = await allNamed({
    ports: session.rows(
      selectFrom('ports as p')
        .innerJoin('networks as network', 'network.id', 'p.network_id')
        .leftJoin('ml2_port_bindings as binding', (join) =>
          join.onRef('binding.port_id', '=', 'p.id').on('binding.status', '=', 'ACTIVE'),
        )
        .select(['p.id', 'p.name', 'p.project_id', 'p.network_id', 'p.mac_address', 'p.admin_state_up', 'p.status'])
        .select(['p.device_id', 'p.device_owner', 'network.mtu'])
        .select(storedBinding('binding', 'host').as('binding:host_id'))
        .select(storedBinding('binding', 'vif_type').as('binding:vif_type'))
        .where('p.id', 'in', ids),
    ),
    addresses: session.rows(
      selectFrom('ipallocations')
        .select(['port_id', 'subnet_id', 'ip_address'])
        .where('port_id', 'in', ids)
        .orderBy('ip_address'),
    ),
  });
  if (ports.length === 0) return new Map();
  const subnets = await subnetsOf(session, [...new Set(ports.map(({ network_id }) => network_id))]);
  const addressesOf = Map.groupBy(addresses, ({ port_id }) => port_id);
  return new Map(
    ports.map((port) => [
      port.id,
      { ...port, ...addressing(port.device_owner, addressesOf.get(port.id) ?? [], subnets.get(port.network_id) ?? []) },
    ]),
  );
}
