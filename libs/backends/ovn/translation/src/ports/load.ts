import type { LoadContext, Revised } from '@deuteron/backends/ovn/engine';
import {
  readParents,
  storedBinding,
  storedPortSecurity,
  type ExtraDhcpOption,
  type Flag,
  type ParentClaim,
} from '@deuteron/model';
import { identifier, sql, type Session } from '@deuteron/platform/database';
import { childrenBy, joinRevision } from '../common.js';
import { DriverOptions } from '../options.js';
import { loadSubnets, type DhcpService, type SubnetState } from '../subnets/load.js';
import { mayBeVirtual } from './virtual.js';

/** The port with its network and its active binding. */
interface PortFacts extends Revised {
  readonly name: string | null;
  readonly project_id: string | null;
  readonly network_id: string;
  readonly mac_address: string;
  readonly admin_state_up: boolean;
  readonly device_id: string;
  readonly device_owner: string;
  readonly port_security_enabled: Flag;
  readonly mtu: number;
  readonly availability_zone_hints: string | null;
  readonly host: string;
  readonly vif_type: string;
  readonly vnic_type: string;
  /** JSON, or empty. */
  readonly profile: string;
  readonly vif_details: string;
  /** Set for a router's interface or gateway. */
  readonly router_id: string | null;
  /** Set for a trunk's subport. */
  readonly trunk_port_id: string | null;
  readonly trunk_tag: number | null;
}

export interface FixedIp extends DhcpService {
  readonly ip_address: string;
  readonly subnet_id: string;
  readonly ip_version: number;
  readonly cidr: string;
  readonly address_scope_id: string | null;
}

export interface AddressPair {
  readonly mac_address: string;
  readonly ip_address: string;
  /** The port of the same network that has this address as a fixed one. */
  readonly virtual_port_id: string | null;
}

export interface OwnPortState extends PortFacts {
  readonly fixed_ips: readonly FixedIp[];
  readonly pairs: readonly AddressPair[];
  readonly dhcp_options: readonly ExtraDhcpOption[];
  readonly security_group_ids: readonly string[];
}

export interface PortState extends OwnPortState {
  /** The ports that may take over one of this port's addresses, which makes it virtual. */
  readonly parents: readonly ParentClaim[];
  /** Read only for a port with DHCP options of its own. */
  readonly subnets: readonly SubnetState[];
}

type OfPort<Row> = Row & { readonly port_id: string };

/** Every join is by a key, in the order written. STRAIGHT_JOIN spares the server a search for that order. */
async function loadOwnState(
  session: Session,
  ids: readonly string[],
  { config }: LoadContext,
): Promise<OwnPortState[]> {
  const secured = storedPortSecurity(
    'portsecuritybindings',
    config.get(DriverOptions).extension_drivers.includes('port_security'),
  );
  const binding = (['host', 'vif_type', 'vnic_type', 'profile', 'vif_details'] as const).map(
    (name) => sql`${storedBinding('binding', name)} AS ${identifier(name)}`,
  );
  const [ports, addresses, pairs, options, groups] = await Promise.all([
    session.rows<PortFacts>(sql`
      SELECT STRAIGHT_JOIN ports.id, ports.name, ports.project_id, ports.network_id, mac_address, ports.admin_state_up, device_id,
        device_owner, ports.standard_attr_id, revision_number, ${secured} AS port_security_enabled, mtu, availability_zone_hints,
        ${binding}, router_id, trunks.port_id AS trunk_port_id, segmentation_id AS trunk_tag
      FROM ports ${joinRevision('ports')} JOIN networks ON networks.id = ports.network_id
      LEFT JOIN ml2_port_bindings binding ON binding.port_id = ports.id AND binding.status = 'ACTIVE'
      LEFT JOIN portsecuritybindings ON portsecuritybindings.port_id = ports.id
      LEFT JOIN routerports ON routerports.port_id = ports.id
      LEFT JOIN subports ON subports.port_id = ports.id LEFT JOIN trunks ON trunks.id = subports.trunk_id
      WHERE ports.id IN (${ids})`),
    session.rows<OfPort<FixedIp>>(sql`
      SELECT STRAIGHT_JOIN port_id, ip_address, subnet_id, subnets.ip_version, cidr, enable_dhcp, ipv6_address_mode, address_scope_id
      FROM ipallocations JOIN subnets ON subnets.id = subnet_id LEFT JOIN subnetpools ON subnetpools.id = subnetpool_id
      WHERE port_id IN (${ids}) ORDER BY ip_address, subnet_id`),
    session.rows<OfPort<AddressPair>>(sql`
      SELECT STRAIGHT_JOIN pair.port_id, pair.mac_address, pair.ip_address, fixed.port_id AS virtual_port_id
      FROM allowedaddresspairs pair JOIN ports ON ports.id = pair.port_id
      LEFT JOIN ipallocations fixed ON fixed.ip_address = SUBSTRING_INDEX(pair.ip_address, '/', 1)
        AND fixed.network_id = ports.network_id
      WHERE pair.port_id IN (${ids}) ORDER BY pair.port_id, pair.mac_address, pair.ip_address`),
    session.rows<OfPort<ExtraDhcpOption>>(sql`
      SELECT port_id, opt_name, opt_value, ip_version FROM extradhcpopts WHERE port_id IN (${ids}) ORDER BY port_id, opt_name`),
    session.rows<OfPort<{ security_group_id: string }>>(sql`
      SELECT port_id, security_group_id FROM securitygroupportbindings WHERE port_id IN (${ids}) ORDER BY port_id, security_group_id`),
  ]);
  const byPort = <Row>(rows: readonly OfPort<Row>[]) => childrenBy(rows, ({ port_id }) => port_id);
  const [addressesOf, pairsOf, optionsOf, groupsOf] = [
    byPort(addresses),
    byPort(pairs),
    byPort(options),
    byPort(groups),
  ];
  return ports.map((port) => ({
    ...port,
    fixed_ips: addressesOf(port.id),
    pairs: pairsOf(port.id),
    dhcp_options: optionsOf(port.id),
    security_group_ids: groupsOf(port.id).map(({ security_group_id }) => security_group_id),
  }));
}

/** An ordinary port takes one round trip. Virtual ports and ports with DHCP options of their own take a second. */
export async function loadPorts(session: Session, ids: readonly string[], context: LoadContext): Promise<PortState[]> {
  const ports = await loadOwnState(session, ids, context);
  const subnetIdsOf = (port: OwnPortState) =>
    port.dhcp_options.length > 0 ? port.fixed_ips.map(({ subnet_id }) => subnet_id) : [];
  const subnetIds = [...new Set(ports.flatMap(subnetIdsOf))];
  const suspects = mayBeVirtual(ports, context);
  const [subnets, claims] = await Promise.all([
    subnetIds.length > 0 ? loadSubnets(session, subnetIds) : [],
    readParents(session, suspects),
  ]);
  const parentsOf = childrenBy(claims, ({ virtual_port_id }) => virtual_port_id);
  return ports.map((port) => ({
    ...port,
    parents: parentsOf(port.id),
    subnets: subnets.filter(({ id }) => subnetIdsOf(port).includes(id)),
  }));
}
