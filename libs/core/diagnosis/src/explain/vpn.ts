/** Pre-shared keys are never read. The database compares them. */
import { TunnelReason } from '@deuteron/bus';
import { selectFrom, VpnGatewayRow, VpnServiceRow } from '@deuteron/model';
import { Destination, sql } from '@deuteron/platform/database';
import type { Context } from '../backend-diagnosis.js';
import { disabled, fault, ok, summary, type Finding, type Step } from '../chain.js';
import { certain } from '../lookup.js';
import { activeProcessOf, waitingFor } from '../services.js';
import { duration, labelOf } from '../words.js';

/** The VPN plugin declares this destination, and diagnosis only reads it. */
const AGENT_MESSAGES = new Destination<unknown>('vpn-agents');

interface Connection {
  id: string;
  name: string | null;
  status: string;
  admin_state_up: boolean;
  peer_address: string;
  vpnservice_id: string;
  reason: string | null;
}

/** A connection by itself, or a service with all of its own. */
export async function loadVpn({ session }: Context, id: string) {
  const connections: Connection[] = await session.rows(
    selectFrom('ipsec_site_connections')
      .leftJoin('deuteron_tunnel_failures', 'connection_id', 'id')
      .select(['id', 'name', 'status', 'admin_state_up', 'peer_address', 'vpnservice_id', 'reason'])
      .where((eb) => eb.or([eb('id', '=', id), eb('vpnservice_id', '=', id)]))
      .orderBy('name')
      .orderBy('id'),
  );
  const service = await certain(session.findOne(VpnServiceRow, { id: connections[0]?.vpnservice_id ?? id }));
  const gateway = await session.findOne(VpnGatewayRow, { router_id: service.router_id });
  const { status } = connections.find((connection) => connection.id === id) ?? service;
  return { id, status, service, connections, gateway };
}
export type Vpn = Awaited<ReturnType<typeof loadVpn>>;

const connectionSet = (flags: string, { id }: Pick<Connection, 'id'>) =>
  `openstack vpn ipsec site connection set ${flags} ${id}`;

function checkRecord({ service, connections }: Vpn): Finding {
  const subject = `service ${labelOf(service)}`;
  if (!service.admin_state_up) return disabled(subject, `openstack vpn service set --enable ${service.id}`);
  if (connections.length === 0)
    return fault(
      'no_connection',
      `${subject} has no connection`,
      'Add one: openstack vpn ipsec site connection create',
    );
  return ok(
    `${subject} at ${service.external_v4_ip ?? service.external_v6_ip ?? 'no address yet'}, for router ${service.router_id}`,
  );
}

export async function checkVpnMessages(context: Context, { service }: Vpn): Promise<Finding | undefined> {
  const { items, age } = await waitingFor(context.session, AGENT_MESSAGES, [service.router_id]);
  if (items.length === 0) return undefined;
  await context.cloud.bus();
  const waited = `a message for the agent has waited ${duration(age)}`;
  const relay = await activeProcessOf(context.session, 'vpnaas');
  if ('state' in relay) return { ...relay, detail: `${waited}, and ${relay.detail}` };
  return fault('outbox_waiting', waited, 'See "deuteron status" for what holds vpnaas up.');
}

/** The other end of a tunnel, when that is in this cloud too. */
function farEndOf({ session }: Context, { id }: Connection) {
  return session.row(
    selectFrom('ipsec_site_connections as near')
      .innerJoin('vpnservices as here', 'here.id', 'near.vpnservice_id')
      .innerJoin('vpnservices as there', (join) =>
        join.on(sql<boolean>`near.peer_address IN (there.external_v4_ip, there.external_v6_ip)`),
      )
      .innerJoin('ipsec_site_connections as far', 'far.vpnservice_id', 'there.id')
      .select(['far.id', 'far.name', sql<number>`far.psk = BINARY near.psk`.as('same_key')])
      .where('near.id', '=', id)
      .where(sql<boolean>`far.peer_address IN (here.external_v4_ip, here.external_v6_ip)`)
      .orderBy('same_key', 'desc'),
  );
}

async function refusedByPeer(context: Context, connection: Connection, subject: string): Promise<Finding> {
  const far = await farEndOf(context, connection);
  const setKey = `Give both ends the same pre-shared key: ${connectionSet('--psk KEY', connection)}`;
  const ids = "Each end's peer id must be the other's local id, which is its address by default.";
  if (!far)
    return fault(
      'wrong_key',
      `${subject}: authentication failed, so the pre-shared keys or the ids differ`,
      `${setKey}\n${ids}`,
    );
  const detail = `${subject}: authentication failed, and the peer's connection ${labelOf(far)} has`;
  return far.same_key
    ? fault('tunnel_down', `${detail} the same key, so the ids differ`, ids)
    : fault('wrong_key', `${detail} a different pre-shared key`, setKey);
}

const REMEDIES: Partial<Record<string, string>> = {
  [TunnelReason.proposal]: 'Give both ends the same IKE version, encryption, authentication and PFS group.',
  [TunnelReason.selectors]: "Make each end's peer subnets the other's local subnets.",
  [TunnelReason.kernel]: "Load the algorithm's kernel module on the node, or choose another IPsec policy.",
  [TunnelReason.unreachable]: 'See that the peer runs, and that UDP ports 500 and 4500 are open on the way.',
  [TunnelReason.negotiating]: 'Ask again in a few seconds.',
  [TunnelReason.waiting]: 'Have the peer initiate, or make this end bi-directional.',
};

function checkTunnel(context: Context, connection: Connection): Finding | Promise<Finding> {
  const { status, reason, peer_address } = connection;
  const subject = `${labelOf(connection)} to ${peer_address}`;
  if (!connection.admin_state_up) return disabled(subject, connectionSet('--enable', connection));
  if (status === 'ACTIVE') return ok(`${subject} is up`);
  if (status.startsWith('PENDING')) {
    const remedy = 'See that vpnaas runs, and that the agent reaches RabbitMQ.';
    return fault('tunnel_down', `${subject} is ${status}: the agent has not reported on it`, remedy);
  }
  if (reason === TunnelReason.authentication) return refusedByPeer(context, connection, subject);
  const remedy = REMEDIES[reason ?? ''] ?? "The agent's log has more, with [ipsec] enable_detailed_logging.";
  return fault('tunnel_down', `${subject} is ${status}: ${reason ?? 'the agent gave no reason'}`, remedy);
}

export function vpnSteps(context: Context, vpn: Vpn): Step[] {
  // The chain stops at its first fault, so working connections come first, and disabled ones last.
  const rank = ({ status, admin_state_up }: Connection) => (status === 'ACTIVE' ? 0 : admin_state_up ? 1 : 2);
  return [
    ['database', () => checkRecord(vpn)],
    ...context.diagnoses.ofPlugin('vpnaas').vpnSteps(context, vpn),
    ...vpn.connections
      .toSorted((a, b) => rank(a) - rank(b))
      .map((each): Step => ['tunnel', () => checkTunnel(context, each)]),
  ];
}

/** Whether a connection can carry packets, as one link of another chain. */
export async function checkTunnelWiring(context: Context, id: string): Promise<Finding> {
  return summary('VPN', vpnSteps(context, await loadVpn(context, id)), 'tunnel');
}
