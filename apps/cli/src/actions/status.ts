import { duration, readStatus, type Status } from '@deuteron/core/diagnosis';
import type { Config } from '@deuteron/platform/runtime';
import { answer } from '../ask/answer.js';
import { diagnosesOf } from '../ask/cloud.js';
import type { QuestionFlags } from '../ask/flags.js';
import { columns, heading, linkLines, marked, remedyLines } from '../ask/text.js';
import { neededServices } from '../needed-services.js';
import { counted } from '../progress.js';

const section = (title: string, lines: readonly string[], none = 'none') => [
  heading(title),
  ...(lines.length > 0 ? lines : [`  ${none}`]),
  '',
];

function table(rows: readonly { healthy: boolean; cells: string[] }[]): string[] {
  const lines = columns(rows.map(({ cells }) => cells));
  return rows.map(({ healthy }, index) => marked(healthy ? 'ok' : 'fault', lines[index] ?? ''));
}

/** One line for each group of replicas in the same state, so that a large cloud still fits on a screen. */
function serviceLines({ services }: Status): string[] {
  const isHealthy = ({ lacks, troubles }: Status['services'][number]) =>
    lacks.length + Object.keys(troubles).length === 0;
  const groups = Map.groupBy(services, (replica) =>
    JSON.stringify([replica.service, replica.role, replica.version, isHealthy(replica)]),
  );
  return table(
    [...groups.values()].flatMap(([first, ...others]) => {
      if (!first) return [];
      const place = others.length === 0 ? `${first.host}, pid ${first.pid}` : `${others.length + 1} copies`;
      const youngest = Math.min(...[first, ...others].map(({ uptime_seconds }) => uptime_seconds));
      return {
        healthy: isHealthy(first),
        cells: [
          first.service,
          first.role ?? 'serving',
          place,
          `up ${duration(youngest)}`,
          `version ${first.version ?? 'unknown'}`,
        ],
      };
    }),
  );
}

function agentLines({ agents }: Status, singly: boolean): string[] {
  if (singly)
    return table(
      agents.map(({ alive, type, host, id, last_seen }) => ({
        healthy: alive,
        cells: [type, host, id, `seen ${last_seen} UTC`],
      })),
    );
  return table(
    Array.from(
      Map.groupBy(agents, ({ type }) => type),
      ([type, group]) => {
        const living = group.filter(({ alive }) => alive).length;
        return { healthy: living === group.length, cells: [type, `${living} of ${group.length} alive`] };
      },
    ),
  );
}

function backlogLines({ backlog, set_aside }: Status): string[] {
  return columns([
    ...backlog.map(({ destination, entries, oldest_seconds }) => [
      destination,
      `${entries} waiting`,
      `the oldest for ${duration(oldest_seconds)}`,
    ]),
    ...set_aside.map(({ destination, items, waited_seconds }) => [
      destination,
      `${items} set aside`,
      `the oldest for ${duration(waited_seconds)}`,
    ]),
  ]);
}

function format(status: Status, narrowed: boolean): string {
  const { servers, faults } = status;
  const stored = [
    ...section('Services', serviceLines(status)),
    ...(narrowed ? [] : section('Backlog', backlogLines(status), 'empty')),
    ...section('Agents', agentLines(status, narrowed)),
  ];
  const problems = linkLines(faults);
  return [
    ...section('Servers', linkLines(servers)),
    ...(faults.some(({ link }) => link === 'database') ? [] : stored),
    heading(faults.length === 0 ? 'All is well.' : `${counted(faults.length, 'fault')}:`),
    ...faults.flatMap((fault, index) => [problems[index], ...remedyLines(fault).map((line) => `  ${line}`)]),
  ].join('\n');
}

export function printStatus(config: () => Config, subject: string | undefined, flags: QuestionFlags) {
  return answer(config, flags, {
    doing: 'Asking the servers',
    ask: (cloud) => readStatus(cloud, diagnosesOf(cloud), { subject, services: neededServices(cloud.config) }),
    isFaulty: ({ faults }) => faults.length > 0,
    format: (status) => format(status, subject !== undefined),
  });
}
