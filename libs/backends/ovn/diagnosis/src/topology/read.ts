/** What a project has, and the networks of others that it uses. */
import { versionOf } from '@deuteron/ip';
import { DeviceOwner, storedPortType } from '@deuteron/model';
import { gathered, scattered, sql, type Session, type Sql } from '@deuteron/platform/database';
import type { Cloud } from '../cloud.js';
import { checkRouterWiring } from '../explain/router.js';
import { lookUpProject } from '../projects.js';
import { readTunnels, type Tunnel } from '../tunnels.js';
import { labelOf } from '../words.js';

interface Part {
  readonly id: string;
  readonly name: string | null;
  /** What is wrong with it. What is switched off, or not in use, is not at fault. */
  readonly fault: string | null;
}

export interface TopologyPort extends Part {
  readonly network_id: string;
  readonly status: string;
  readonly addresses: readonly string[];
  readonly floating_ips: readonly string[];
}

export interface Topology {
  readonly project: { readonly id: string; readonly label: string };
  readonly networks: readonly { id: string; name: string | null; external: boolean; cidrs: string[] }[];
  readonly routers: readonly (Part & { ports: { network_id: string; gateway: boolean; addresses: string[] }[] })[];
  readonly ports: readonly TopologyPort[];
  readonly tunnels: readonly (Part &
    Pick<Tunnel, 'status' | 'router_id' | 'peer_address' | 'peer_cidrs' | 'local_cidrs'>)[];
  readonly faults: readonly { kind: 'port' | 'router' | 'vpn'; id: string; detail: string }[];
}

const ADDRESSES = sql`(SELECT ${gathered(sql`ip_address`)} FROM ipallocations WHERE port_id = ports.id)`;
/** A VPN's transit network is plumbing, and is drawn as the tunnel. */
const isNotTransit = (networkId: Sql) =>
  sql`NOT EXISTS (SELECT 1 FROM vpn_ext_gws WHERE transit_network_id = ${networkId})`;

const inOrder = (list: string | null) =>
  scattered(list).sort((a, b) => versionOf(a) - versionOf(b) || a.localeCompare(b));

async function readPorts(session: Session, project: string): Promise<TopologyPort[]> {
  type Row = Pick<TopologyPort, 'id' | 'name' | 'network_id' | 'status' | 'fault'> &
    Record<'fixed' | 'floating', string | null>;
  const rows = await session.rows<Row>(sql`
    SELECT ports.id, name, network_id, ports.status, ${ADDRESSES} AS fixed,
      (SELECT ${gathered(sql`floating_ip_address`)} FROM floatingips WHERE fixed_port_id = ports.id) AS floating,
      CASE WHEN NOT admin_state_up OR ports.status = 'ACTIVE' OR vif_type = 'unbound' THEN NULL
        WHEN vif_type = 'binding_failed' THEN CONCAT('not bound on ', host) ELSE CONCAT(ports.status, ' on ', host) END AS fault
    FROM ports LEFT JOIN ml2_port_bindings binding ON port_id = ports.id AND binding.status = 'ACTIVE'
    WHERE project_id = ${project} AND device_owner NOT LIKE 'network:%' ORDER BY name, ports.id`);
  return rows.map(({ fixed, floating, ...port }) => ({
    ...port,
    addresses: inOrder(fixed),
    floating_ips: inOrder(floating),
  }));
}

async function readRouters(cloud: Cloud, session: Session, project: string): Promise<Topology['routers']> {
  const [rows, legs] = await Promise.all([
    session.rows<{ id: string; name: string | null }>(
      sql`SELECT id, name FROM routers WHERE project_id = ${project} ORDER BY name, id`,
    ),
    session.rows<{ router_id: string; network_id: string; port_type: string; addresses: string | null }>(sql`
      SELECT router_id, network_id, ${storedPortType('routerports')} AS port_type, ${ADDRESSES} AS addresses
      FROM routers JOIN routerports ON router_id = routers.id JOIN ports ON ports.id = port_id
      WHERE routers.project_id = ${project} AND ${isNotTransit(sql`network_id`)} ORDER BY ports.standard_attr_id`),
  ]);
  const legsOf = Map.groupBy(legs, ({ router_id }) => router_id);
  const routers = [];
  for (const router of rows) {
    const ports = (legsOf.get(router.id) ?? []).map(({ network_id, port_type, addresses }) => ({
      network_id,
      gateway: port_type === DeviceOwner.routerGateway,
      addresses: inOrder(addresses),
    }));
    const { cause } = ports.some(({ gateway }) => gateway)
      ? await checkRouterWiring({ cloud, session }, router.id)
      : { cause: undefined };
    routers.push({
      ...router,
      ports,
      fault: cause && cause !== 'disabled' ? (TROUBLES[cause] ?? cause.replaceAll('_', ' ')) : null,
    });
  }
  return routers;
}

const TROUBLES: Partial<Record<string, string>> = { unreachable: 'unchecked, as OVN does not answer' };

async function readNetworks(session: Session, project: string, used: readonly string[]): Promise<Topology['networks']> {
  const rows = await session.rows<{ id: string; name: string | null; external: number; cidrs: string | null }>(sql`
    SELECT id, name, EXISTS(SELECT 1 FROM externalnetworks WHERE network_id = networks.id) AS external,
      (SELECT ${gathered(sql`cidr`)} FROM subnets WHERE network_id = networks.id) AS cidrs
    FROM networks WHERE (project_id = ${project} OR id IN (${['', ...new Set(used)]})) AND ${isNotTransit(sql`networks.id`)}
    ORDER BY name, id`);
  return rows.map((row) => ({ ...row, external: Boolean(row.external), cidrs: inOrder(row.cidrs) }));
}

async function readConnections(session: Session, project: string): Promise<Topology['tunnels']> {
  const tunnels = await readTunnels(
    session,
    sql`vpnservices.router_id IN (SELECT id FROM routers WHERE project_id = ${project})`,
  );
  return tunnels.map(({ id, name, status, enabled, router_id, peer_address, peer_cidrs, local_cidrs }) => ({
    ...{ id, name, status, router_id, peer_address, peer_cidrs, local_cidrs },
    fault: enabled && status !== 'ACTIVE' ? status : null,
  }));
}

export function readTopology(cloud: Cloud, text: string | undefined): Promise<Topology> {
  return cloud.read(async (session) => {
    const id = await lookUpProject(cloud.config, session, text);
    const [ports, tunnels, routers] = await Promise.all([
      readPorts(session, id),
      readConnections(session, id),
      readRouters(cloud, session, id),
    ]);
    const used = [...ports, ...routers.flatMap((router) => router.ports)].map(({ network_id }) => network_id);
    const faultsOf = (kind: Topology['faults'][number]['kind'], parts: readonly Part[]) =>
      parts.flatMap((part) =>
        part.fault === null ? [] : { kind, id: part.id, detail: `${labelOf(part)}: ${part.fault}` },
      );
    return {
      project: { id, label: text ?? id },
      ...{ networks: await readNetworks(session, id, used), routers, ports, tunnels },
      faults: [...faultsOf('router', routers), ...faultsOf('vpn', tunnels), ...faultsOf('port', ports)],
    };
  });
}
