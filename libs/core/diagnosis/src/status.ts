/** The whole cloud on one screen. Each part is read by itself, so an unavailable server hides only its own part. */
import {
  AgentOptions,
  readServiceProcesses,
  reportedWithin,
  selectFrom,
  VpnServiceRow,
  type ServiceProcess,
} from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { allNamed } from '@deuteron/platform/runtime';
import type { Diagnoses } from './backend-diagnosis.js';
import { checkServer, fault, ok, type Link } from './chain.js';
import type { Cloud } from './cloud.js';
import { faultsOfBindings } from './failed-bindings.js';
import { Unanswerable } from './lookup.js';
import { activeProcessOf, readBacklog } from './services.js';
import { faultOfSetAside, summariseSetAside, type SetAsideSummary } from './set-aside.js';
import { duration, listed, resembling } from './words.js';

export interface Status {
  readonly faults: readonly Link[];
  readonly servers: readonly Link[];
  readonly services: readonly ServiceProcess[];
  readonly backlog: readonly { destination: string; entries: number; oldest_seconds: number }[];
  readonly set_aside: readonly SetAsideSummary[];
  readonly agents: readonly { id: string; type: string; host: string; alive: boolean; last_seen: string }[];
}
type Stored = Pick<Status, 'faults' | 'services' | 'backlog' | 'set_aside' | 'agents'>;

export interface StatusQuestion {
  /** Narrows the answer to a service, a host or an agent's id. */
  readonly subject?: string;
  /** The services that this cloud's configuration needs. */
  readonly services: readonly string[];
}

/** Longer than a notification is held back for a write that waits for OVN. */
const STUCK_SECONDS = 30;
const MOST_HOSTS_NAMED = 5;

async function readAgents({ config }: Cloud, session: Session): Promise<Status['agents']> {
  const columns = ['id', 'agent_type as type', 'host', 'heartbeat_timestamp as last_seen'] as const;
  const isAlive = reportedWithin(config.get(AgentOptions).agent_down_time);
  const { ovnAgents, rpcAgents } = await allNamed({
    ovnAgents: session.rows(selectFrom('deuteron_ovn_agents').select([...columns, 'alive'])),
    rpcAgents: session.rows(selectFrom('agents').select([...columns, isAlive.as('alive')])),
  });
  return [...ovnAgents, ...rpcAgents]
    .map((agent) => ({ ...agent, alive: Boolean(agent.alive) }))
    .sort((a, b) => a.type.localeCompare(b.type) || a.host.localeCompare(b.host));
}

function faultsOfProcess({ service: link, host, lacks, troubles }: ServiceProcess): Link[] {
  const failing = (detail: string) => ({
    link,
    ...fault('service_failing', `on ${host}: ${detail}`, 'It recovers by itself once that is fixed.'),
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

async function readStored(cloud: Cloud, session: Session, question: StatusQuestion): Promise<Stored> {
  const { subject } = question;
  const { processes, everyAgent, backlog, setAside, vpns } = await allNamed({
    processes: readServiceProcesses(session),
    everyAgent: readAgents(cloud, session),
    backlog: readBacklog(session),
    setAside: subject === undefined ? summariseSetAside(session) : [],
    vpns: session.count(VpnServiceRow, {}),
  });
  const fits = (...names: string[]) => subject === undefined || names.includes(subject);
  const needed = question.services.filter((service) => fits(service) && (service !== 'vpnaas' || vpns > 0));
  const services = processes
    .filter(({ service, host }) => fits(service, host))
    .sort((a, b) => a.service.localeCompare(b.service) || a.host.localeCompare(b.host) || a.pid - b.pid);
  const agents = everyAgent.filter(({ id, host }) => fits(id, host));
  if (subject !== undefined && needed.length + services.length + agents.length === 0) {
    const near = resembling(subject, [...question.services, ...[...processes, ...everyAgent].map(({ host }) => host)]);
    const hint = near.length > 0 ? ` Did you mean ${listed(near, 'or')}?` : '';
    throw new Unanswerable(`no running service, host or agent matches '${subject}'.${hint}`);
  }
  const faults: Link[] = [];
  for (const link of needed) {
    const active = await activeProcessOf(session, link);
    if ('state' in active) faults.push({ link, ...active });
  }
  const waiting = subject === undefined ? backlog : [];
  faults.push(
    ...services.flatMap(faultsOfProcess),
    ...faultsOfBacklog(waiting),
    ...setAside.map(faultOfSetAside),
    ...faultsOfAgents(agents),
    ...(await faultsOfBindings(session, subject)),
  );
  return { faults, services, backlog: waiting, set_aside: setAside, agents };
}

export async function readStatus(cloud: Cloud, diagnoses: Diagnoses, question: StatusQuestion): Promise<Status> {
  let stored: Stored = { faults: [], services: [], backlog: [], set_aside: [], agents: [] };
  const { database, bus, backend } = await allNamed({
    database: checkServer('database', async () => {
      stored = await cloud.read((session) => readStored(cloud, session, question));
      return ok('answers');
    }),
    bus: checkServer('bus', () => cloud.bus().then(() => ok('answers'))),
    backend: Promise.all(diagnoses.all.flatMap((each) => each.checkServers?.() ?? [])),
  });
  const servers = [database, bus, ...backend.flat()];
  const outages = servers.filter(({ state }) => state === 'fault');
  // A backend's survey would only wait for the same servers again.
  const isSurveyed = question.subject === undefined && outages.every(({ cause }) => cause !== 'unreachable');
  const surveyed = isSurveyed
    ? await cloud.read((session) =>
        Promise.all(diagnoses.all.map((each) => each.survey({ cloud, session, diagnoses }))),
      )
    : [];
  return { ...stored, servers, faults: [...outages, ...stored.faults, ...surveyed.flat()] };
}
