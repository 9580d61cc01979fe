/** No key is ever read: two of them are only compared, by the database. */
import { TunnelReason } from '@deuteron/bus';
import { OvnAgentRow, OvnAgentType, VpnAgentBindingRow, VpnGatewayRow, VpnServiceRow } from '@deuteron/model';
import { Destination, sql } from '@deuteron/platform/database';
import { fault, ok, summary, type Finding, type Step } from '../chain.js';
import { certain } from '../lookup.js';
import { duration, labelOf } from '../words.js';
import { disabled, outboxStep, waitingFor, workerOf, type Look } from './common.js';
import { checkPortWiring } from './port.js';

/** Declared by vpnaas, which lies above this library. */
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
export async function loadVpn({ session }: Look, id: string) {
  const connections = await session.rows<Connection>(sql`
    SELECT id, name, status, admin_state_up, peer_address, vpnservice_id, reason FROM ipsec_site_connections
    LEFT JOIN deuteron_tunnel_failures ON connection_id = id WHERE ${id} IN (id, vpnservice_id) ORDER BY name, id`);
  const service = await certain(session.findOne(VpnServiceRow, { id: connections[0]?.vpnservice_id ?? id }));
  const gateway = await session.findOne(VpnGatewayRow, { router_id: service.router_id });
  const { status } = connections.find((connection) => connection.id === id) ?? service;
  return { id, status, service, connections, gateway };
}
type Vpn = Awaited<ReturnType<typeof loadVpn>>;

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

async function checkAgent({ session }: Look, { service: { router_id } }: Vpn): Promise<Finding> {
  const binding = await session.findOne(VpnAgentBindingRow, { router_id });
  const agents = await session.find(OvnAgentRow, { agent_type: OvnAgentType.vpn });
  const agent = agents.find(({ id }) => id === binding?.vpn_agent_id);
  if (agent?.alive) return ok(`the VPN agent of ${agent.host} is alive`);
  if (agent) {
    const remedy = `Restart vpn-agent on ${agent.host}, or set allow_automatic_vpnagent_failover.`;
    return fault(
      'dead_agent',
      `the VPN agent of ${agent.host} is dead: it last answered at ${agent.heartbeat_timestamp} UTC`,
      remedy,
    );
  }
  if (!agents.some(({ alive }) => alive))
    return fault('no_agent', 'no VPN agent is alive', 'On a gateway node, start one: deuteron serve vpn-agent');
  const remedy = `See that vpnaas runs with vpn_auto_schedule, and that an agent is in the zones of router ${router_id}.`;
  return fault('no_agent', 'the router is scheduled to no VPN agent', remedy);
}

async function checkMessages(look: Look, { service }: Vpn): Promise<Finding | undefined> {
  const { items, age } = await waitingFor(look, AGENT_MESSAGES, [service.router_id]);
  if (items.length === 0) return undefined;
  await look.cloud.bus();
  const waited = `a message for the agent has waited ${duration(age)}`;
  const relay = await workerOf(look, 'vpnaas');
  if ('state' in relay) return { ...relay, detail: `${waited}, and ${relay.detail}` };
  return fault('outbox_waiting', waited, 'See "deuteron status" for what holds vpnaas up.');
}

/** The other end of a tunnel, when that is in this cloud too. */
function farEndOf({ session }: Look, { id }: Connection) {
  return session.row<{ id: string; name: string | null; same_key: number }>(sql`
    SELECT far.id, far.name, far.psk = BINARY near.psk AS same_key
    FROM ipsec_site_connections near JOIN vpnservices here ON here.id = near.vpnservice_id
      JOIN vpnservices there ON near.peer_address IN (there.external_v4_ip, there.external_v6_ip)
      JOIN ipsec_site_connections far ON far.vpnservice_id = there.id
    WHERE near.id = ${id} AND far.peer_address IN (here.external_v4_ip, here.external_v6_ip) ORDER BY same_key DESC`);
}

async function refusedByPeer(look: Look, connection: Connection, subject: string): Promise<Finding> {
  const far = await farEndOf(look, connection);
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

function checkTunnel(look: Look, connection: Connection): Finding | Promise<Finding> {
  const { status, reason, peer_address } = connection;
  const subject = `${labelOf(connection)} to ${peer_address}`;
  if (!connection.admin_state_up) return disabled(subject, connectionSet('--enable', connection));
  if (status === 'ACTIVE') return ok(`${subject} is up`);
  if (status.startsWith('PENDING')) {
    const remedy = 'See that vpnaas runs, and that the agent reaches RabbitMQ.';
    return fault('tunnel_down', `${subject} is ${status}: the agent has not reported on it`, remedy);
  }
  if (reason === TunnelReason.authentication) return refusedByPeer(look, connection, subject);
  const remedy = REMEDIES[reason ?? ''] ?? "The agent's log has more, with [ipsec] enable_detailed_logging.";
  return fault('tunnel_down', `${subject} is ${status}: ${reason ?? 'the agent gave no reason'}`, remedy);
}

export function vpnSteps(look: Look, vpn: Vpn): Step[] {
  const { service, gateway, connections } = vpn;
  const port = (id: string | null | undefined, role: string) => (id ? checkPortWiring(look, id, role) : undefined);
  // One that is switched off on purpose must not hide the others, nor one that is down those that are up.
  const rank = ({ status, admin_state_up }: Connection) => (status === 'ACTIVE' ? 0 : admin_state_up ? 1 : 2);
  // The agent plugs the ports only while it has a tunnel to run, and tells why when it cannot.
  const runs = connections.some(({ admin_state_up, status }) => admin_state_up && ['ACTIVE', 'DOWN'].includes(status));
  return [
    ['database', () => checkRecord(vpn)],
    outboxStep(look, [service.router_id, ...[gateway?.gw_port_id, gateway?.transit_port_id].flatMap((id) => id ?? [])]),
    ['agent', () => checkAgent(look, vpn)],
    ['outbox', () => checkMessages(look, vpn)],
    ['port', () => (runs ? port(gateway?.gw_port_id, 'towards the peer') : undefined)],
    ['port', () => (runs ? port(gateway?.transit_port_id, 'towards the router') : undefined)],
    ...connections.toSorted((a, b) => rank(a) - rank(b)).map((each): Step => ['tunnel', () => checkTunnel(look, each)]),
  ];
}

/** Whether a connection can carry packets, as one link of another chain. */
export async function checkTunnelWiring(look: Look, id: string): Promise<Finding> {
  return summary('VPN', vpnSteps(look, await loadVpn(look, id)), 'tunnel');
}
