/** The whole cloud on one screen. Each part is read by itself, so a server that is away hides only what it holds. */
import { setTimeout as sleep } from 'node:timers/promises';
import {
  AgentOptions,
  readServiceProcesses,
  reportedWithin,
  VpnServiceRow,
  type ServiceProcess,
} from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import { Unavailable } from '@deuteron/platform/runtime';
import { fault, ok, outage, type Finding, type Link } from './chain.js';
import type { Cloud } from './cloud.js';
import { northdIsBehind, workerOf } from './explain/common.js';
import { Unanswerable } from './lookup.js';
import { duration, listed, resembling } from './words.js';

export interface Status {
  readonly faults: readonly Link[];
  readonly servers: readonly Link[];
  readonly services: readonly ServiceProcess[];
  readonly backlog: readonly { destination: string; entries: number; oldest_seconds: number }[];
  readonly agents: readonly { id: string; type: string; host: string; alive: boolean; last_seen: string }[];
}
type Stored = Pick<Status, 'faults' | 'services' | 'backlog' | 'agents'>;

const ESSENTIAL = ['api-gateway', 'ovn-translator', 'port-status', 'agent-liveness', 'maintenance'];
/** Longer than a notification is held back for a write that waits for OVN. */
const STUCK_SECONDS = 30;
const NORTHD_PATIENCE_MS = 2000;
const MOST_HOSTS_NAMED = 5;

async function reach(link: string, check: () => Promise<Finding>): Promise<Link> {
  try {
    return { link, ...(await check()) };
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    return { link, ...outage(error) };
  }
}

/** agent-liveness raises `nb_cfg` now and then, and ovn-northd confirms each value in `sb_cfg`. */
async function checkNorthd({ ovn }: Cloud): Promise<Finding> {
  const counters = async () =>
    (await ovn.northbound.where('NB_Global'))[0] ?? { nb_cfg: 0, sb_cfg: 0, sb_cfg_timestamp: 0 };
  try {
    await ovn.whenReady();
    const { nb_cfg, sb_cfg } = await counters();
    if (sb_cfg < nb_cfg) await sleep(NORTHD_PATIENCE_MS);
    const { sb_cfg: confirmed, sb_cfg_timestamp: at } = await counters();
    if (confirmed < nb_cfg) return northdIsBehind('the last ping');
    if (!at) return { state: 'unknown', detail: 'has not been pinged yet' };
    return ok(`passed the last ping on, ${duration(Math.max(0, Date.now() - at) / 1000)} ago`);
  } catch (error) {
    if (!(error instanceof Unavailable)) throw error;
    return { state: 'unknown', detail: `cannot be checked without ${error.dependency}` };
  }
}

function readBacklog(session: Session) {
  return session.rows<Status['backlog'][number]>(sql`
    SELECT destination, COUNT(*) AS entries, TIMESTAMPDIFF(SECOND, MIN(created_at), NOW(6)) AS oldest_seconds
    FROM deuteron_outbox GROUP BY destination ORDER BY destination`);
}

async function readAgents({ config }: Cloud, session: Session): Promise<Status['agents']> {
  type Row = Omit<Status['agents'][number], 'alive'> & { alive: boolean | number };
  const columns = sql`id, agent_type AS type, host, heartbeat_timestamp AS last_seen`;
  const rows = await Promise.all([
    session.rows<Row>(sql`SELECT ${columns}, alive FROM deuteron_ovn_agents`),
    session.rows<Row>(
      sql`SELECT ${columns}, ${reportedWithin(config.get(AgentOptions).agent_down_time)} AS alive FROM agents`,
    ),
  ]);
  return rows
    .flat()
    .map((agent) => ({ ...agent, alive: Boolean(agent.alive) }))
    .sort((a, b) => a.type.localeCompare(b.type) || a.host.localeCompare(b.host));
}

function faultsOfProcess({ service: link, host, lacks, troubles }: ServiceProcess): Link[] {
  const failing = (detail: string) => ({
    link,
    ...fault('service_failing', `on ${host}: ${detail}`, 'It recovers by itself once that is mended.'),
  });
  if (lacks.length > 0) return [failing(`cannot reach ${listed(lacks)}`)];
  return Object.entries(troubles).map(([task, reason]) => failing(`cannot ${task}: ${reason}`));
}

function faultsOfAgents(agents: Status['agents']): Link[] {
  const dead = Map.groupBy(
    agents.filter(({ alive }) => !alive),
    ({ type }) => type,
  );
  return Array.from(dead, ([type, group]) => {
    const hosts = group.slice(0, MOST_HOSTS_NAMED).map(({ host }) => host);
    if (group.length > hosts.length) hosts.push(`${group.length - hosts.length} more`);
    const remedy = 'Restart it there. If the host is gone for good: openstack network agent delete ID';
    return { link: 'agents', ...fault('dead_agent', `the ${type} is dead on ${listed(hosts)}`, remedy) };
  });
}

function faultsOfBacklog(backlog: Status['backlog']): Link[] {
  return backlog
    .filter(({ oldest_seconds }) => oldest_seconds >= STUCK_SECONDS)
    .map(({ destination, oldest_seconds }) => ({
      link: 'outbox',
      ...fault(
        'outbox_waiting',
        `entries have waited ${duration(oldest_seconds)} for ${destination}`,
        'Nothing is lost: they go out once the destination and the service that relays to it work.',
      ),
    }));
}

async function readStored(cloud: Cloud, session: Session, subject: string | undefined): Promise<Stored> {
  const [processes, everyAgent, backlog, vpns] = await Promise.all([
    readServiceProcesses(session),
    readAgents(cloud, session),
    readBacklog(session),
    session.count(VpnServiceRow, {}),
  ]);
  const fits = (...names: string[]) => subject === undefined || names.includes(subject);
  const needed = [...ESSENTIAL, ...(vpns > 0 ? ['vpnaas'] : [])].filter((service) => fits(service));
  const services = processes
    .filter(({ service, host }) => fits(service, host))
    .sort((a, b) => a.service.localeCompare(b.service) || a.host.localeCompare(b.host) || a.pid - b.pid);
  const agents = everyAgent.filter(({ id, host }) => fits(id, host));
  if (subject !== undefined && needed.length + services.length + agents.length === 0) {
    const near = resembling(subject, [
      ...ESSENTIAL,
      'vpnaas',
      ...[...processes, ...everyAgent].map(({ host }) => host),
    ]);
    const hint = near.length > 0 ? ` Did you mean ${listed(near, 'or')}?` : '';
    throw new Unanswerable(`no running service, host or agent matches '${subject}'.${hint}`);
  }
  const faults: Link[] = [];
  for (const link of needed) {
    const worker = await workerOf({ cloud, session }, link);
    if ('state' in worker) faults.push({ link, ...worker });
  }
  const waiting = subject === undefined ? backlog : [];
  faults.push(...services.flatMap(faultsOfProcess), ...faultsOfBacklog(waiting), ...faultsOfAgents(agents));
  return { faults, services, backlog: waiting, agents };
}

/** `subject` narrows it to a service, a host or an agent's id. */
export async function readStatus(cloud: Cloud, subject?: string): Promise<Status> {
  let stored: Stored = { faults: [], services: [], backlog: [], agents: [] };
  const { northbound, southbound } = cloud.ovn;
  const at = ({ client }: typeof northbound | typeof southbound) => ok(`answers at ${client.endpoint ?? ''}`);
  const servers = await Promise.all([
    reach('database', async () => {
      stored = await cloud.read((session) => readStored(cloud, session, subject));
      return ok('answers');
    }),
    reach('bus', () => cloud.bus().then(() => ok('answers'))),
    reach('northbound', () => northbound.whenReady().then(() => at(northbound))),
    reach('southbound', () => southbound.whenReady().then(() => at(southbound))),
    reach('ovn-northd', () => checkNorthd(cloud)),
  ]);
  return { ...stored, servers, faults: [...servers.filter(({ state }) => state === 'fault'), ...stored.faults] };
}
