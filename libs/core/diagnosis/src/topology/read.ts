/** What a project has, and the networks of others that it uses. */
import { versionOf } from '@deuteron/ip';
import { DeviceOwner, selectFrom, storedPortType } from '@deuteron/model';
import { gathered, scattered, sql, type Session, type Sql } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import type { Context, Diagnoses } from '../backend-diagnosis.js';
import type { Cloud } from '../cloud.js';
import { checkRouterWiring, INNER_OWNERS } from '../explain/router.js';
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

const ADDRESSES = sql<string | null>`(SELECT ${gathered(sql`ip_address`)} FROM ipallocations WHERE port_id = ports.id)`;
/** A VPN's transit network is internal, so the tunnel is drawn in its place. */
const isNotTransit = (networkId: Sql) =>
  sql<boolean>`NOT EXISTS (SELECT 1 FROM vpn_ext_gws WHERE transit_network_id = ${networkId})`;

const FLOATING_IPS = sql<string | null>`(
  SELECT ${gathered(sql`floating_ip_address`)} FROM floatingips WHERE fixed_port_id = ports.id)`;
const PORT_FAULT = sql<string | null>`CASE
  WHEN NOT admin_state_up OR ports.status = 'ACTIVE' OR vif_type = 'unbound' THEN NULL
  WHEN vif_type = 'binding_failed' THEN CONCAT('not bound on ', host)
  ELSE CONCAT(ports.status, ' on ', host) END`;

const inOrder = (list: string | null) =>
  scattered(list).sort((a, b) => versionOf(a) - versionOf(b) || a.localeCompare(b));

async function readPorts(session: Session, project: string): Promise<TopologyPort[]> {
  const rows = await session.rows(
    selectFrom('ports')
      .leftJoin('ml2_port_bindings as binding', (join) =>
        join.onRef('binding.port_id', '=', 'ports.id').on('binding.status', '=', 'ACTIVE'),
      )
      .select(['ports.id', 'name', 'network_id', 'ports.status'])
      .select([ADDRESSES.as('fixed'), FLOATING_IPS.as('floating'), PORT_FAULT.as('fault')])
      .where('project_id', '=', project)
      .where('device_owner', 'not like', 'network:%')
      .orderBy('name')
      .orderBy('ports.id'),
  );
  return rows.map(({ fixed, floating, ...port }) => ({
    ...port,
    addresses: inOrder(fixed),
    floating_ips: inOrder(floating),
  }));
}

async function readRouters(context: Context, project: string): Promise<Topology['routers']> {
  const { session } = context;
  const { rows, routerPorts } = await allNamed({
    rows: session.rows(
      selectFrom('routers').select(['id', 'name']).where('project_id', '=', project).orderBy('name').orderBy('id'),
    ),
    routerPorts: session.rows(
      selectFrom('routers')
        .innerJoin('routerports', 'routerports.router_id', 'routers.id')
        .innerJoin('ports', 'ports.id', 'routerports.port_id')
        .select(['router_id', 'network_id', storedPortType('routerports').as('port_type'), ADDRESSES.as('addresses')])
        .where('routers.project_id', '=', project)
        .where(isNotTransit(sql`network_id`))
        .where('ports.device_owner', 'not in', INNER_OWNERS)
        .orderBy('ports.standard_attr_id'),
    ),
  });
  const portsOf = Map.groupBy(routerPorts, ({ router_id }) => router_id);
  const routers = [];
  for (const router of rows) {
    const ports = (portsOf.get(router.id) ?? []).map(({ network_id, port_type, addresses }) => ({
      network_id,
      gateway: port_type === DeviceOwner.routerGateway,
      addresses: inOrder(addresses),
    }));
    const cause = ports.length > 0 && (await checkRouterWiring(context, router.id)).cause;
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
  const rows = await session.rows(
    selectFrom('networks')
      .select([
        'id',
        'name',
        sql<number>`EXISTS(SELECT 1 FROM externalnetworks WHERE network_id = networks.id)`.as('external'),
        sql<string | null>`(SELECT ${gathered(sql`cidr`)} FROM subnets WHERE network_id = networks.id)`.as('cidrs'),
      ])
      .where((eb) => eb.or([eb('project_id', '=', project), eb('id', 'in', [...new Set(used)])]))
      .where(isNotTransit(sql`networks.id`))
      .orderBy('name')
      .orderBy('id'),
  );
  return rows.map((row) => ({ ...row, external: Boolean(row.external), cidrs: inOrder(row.cidrs) }));
}

async function readConnections(session: Session, routerIds: readonly string[]): Promise<Topology['tunnels']> {
  const tunnels = await readTunnels(session, routerIds);
  return tunnels.map(({ id, name, status, enabled, router_id, peer_address, peer_cidrs, local_cidrs }) => ({
    ...{ id, name, status, router_id, peer_address, peer_cidrs, local_cidrs },
    fault: enabled && status !== 'ACTIVE' ? status : null,
  }));
}

export function readTopology(cloud: Cloud, diagnoses: Diagnoses, text: string | undefined): Promise<Topology> {
  return cloud.read(async (session) => {
    const id = await lookUpProject(cloud.config, session, text);
    const { ports, routers } = await allNamed({
      ports: readPorts(session, id),
      routers: readRouters({ cloud, session, diagnoses }, id),
    });
    const tunnels = await readConnections(
      session,
      routers.map((router) => router.id),
    );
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
