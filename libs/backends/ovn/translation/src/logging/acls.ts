/**
 * What logs add to ACLs. OVN logs by ACL, so a log of one port covers all the groups of that port, and an ACL that
 * several logs cover names only one of them.
 */
import { createHash } from 'node:crypto';
import {
  defineExtension,
  Rows,
  type Context,
  type Identified,
  type NbRow,
  type Values,
} from '@deuteron/backends/ovn/engine';
import { selectFrom } from '@deuteron/model';
import { idInName, logName, portGroupName } from '@deuteron/ovn-schema';
import { precompiled, sql, type Sql, type SqlList } from '@deuteron/platform/database';
import type { Expression } from 'kysely';
import { CLOUD_ID, DROP_MATCHES, dropAcl, dropAcls } from '../cloud.js';
import { groupAcls, ruleAcl, type RuleState, type SecurityGroupState } from '../security/groups.js';
import { meterName } from './meters.js';

/** A log that covers the object `id`. */
interface CoveringLog extends Identified {
  readonly log_id: string;
  readonly enabled: boolean | null;
}

/** Between the rules and the drop group, so that what a group drops is told apart from what the whole cloud drops. */
const LOGGED_DROP_PRIORITY = 1001;
const LOG_RELATED = 'log-related';
const LOG_COLUMNS = ['log', 'name', 'meter', 'severity'] as const;
const LOGGING_COLUMNS = { columns: [...LOG_COLUMNS, 'label'], mapKeys: { options: [LOG_RELATED] } } as const;

const CLOUD_WIDE = sql<boolean>`logs.resource_id IS NULL AND logs.target_id IS NULL`;

/** Holds for a log of the group, or of a port in the group. */
function ofGroupOrItsPort(groupId: Expression<string>): Sql<boolean> {
  return sql`logs.resource_id = ${groupId} OR logs.resource_id IS NULL AND EXISTS (
    SELECT 1 FROM securitygroupportbindings b WHERE b.port_id = logs.target_id AND b.security_group_id = ${groupId})`;
}

// Each of these lists the oldest log first.
const logsOfRules = precompiled((ids: SqlList<string>) =>
  selectFrom('securitygrouprules as rule')
    .innerJoin('logs', (join) =>
      join.on((eb) => eb.or([ofGroupOrItsPort(eb.ref('rule.security_group_id')), CLOUD_WIDE])),
    )
    .select(['rule.id', 'logs.id as log_id', 'logs.enabled'])
    .where('rule.id', 'in', ids)
    .where('logs.event', 'in', ['ACCEPT', 'ALL'])
    .orderBy('logs.standard_attr_id'),
);

const dropLogsOfGroups = precompiled((ids: SqlList<string>) =>
  selectFrom('securitygroups')
    .innerJoin('logs', (join) => join.on((eb) => ofGroupOrItsPort(eb.ref('securitygroups.id'))))
    .select(['securitygroups.id', 'logs.id as log_id', 'logs.enabled'])
    .where('securitygroups.id', 'in', ids)
    .where('logs.event', 'in', ['DROP', 'ALL'])
    .where('logs.enabled', 'is', true)
    .orderBy('logs.standard_attr_id'),
);

const dropLogsOfCloud = selectFrom('logs')
  .select((eb) => [eb.val(CLOUD_ID).as('id'), 'logs.id as log_id', 'enabled'])
  .where(CLOUD_WIDE)
  .where('event', 'in', ['DROP', 'ALL'])
  .orderBy('standard_attr_id');

/** An ACL keeps the log that it names, unless that log is disabled and another is enabled. */
function chosen(logs: readonly CoveringLog[], current: NbRow<'ACL'> | undefined): CoveringLog | undefined {
  const named = logs.find(({ log_id }) => logName(log_id) === current?.name);
  return named?.enabled ? named : (logs.find(({ enabled }) => enabled) ?? named);
}

function logColumns({ log_id, enabled }: CoveringLog, meter: string): Values<'ACL'> {
  return { log: enabled === true, name: logName(log_id), meter, severity: 'info' };
}

/** OVN finds the ACL that logs a connection's replies by this number, so it must differ between ACLs and not be 0. */
function labelFor(seed: string): number {
  return createHash('sha256').update(seed).digest().readUInt32BE() || 1;
}

function loggingValues(
  seed: string,
  logs: readonly CoveringLog[],
  meter: string,
  current: NbRow<'ACL'> | undefined,
): Values<'ACL'> {
  const log = chosen(logs, current);
  if (log)
    return { ...logColumns(log, meter), label: current?.label || labelFor(seed), options: { [LOG_RELATED]: 'true' } };
  if (!current || idInName(current.name ?? '') !== undefined) return {};
  // What an operator has turned on by hand stays on.
  const { name, severity, label, options } = current;
  const logged = { log: current.log, meter: current.meter };
  return { ...logged, name, severity, label, options: { [LOG_RELATED]: options[LOG_RELATED] } };
}

const ruleLogging = ruleAcl.amendment(LOGGING_COLUMNS);

export const acceptedLogs = defineExtension<RuleState, CoveringLog>({
  owns: [ruleLogging],
  dependsOn: { logging: (session) => session.rows(selectFrom('securitygrouprules').select('id')) },
  load: (session, ids) => session.rows(logsOfRules(ids)),
  desired: ({ id, stateful }, logs, context) => [
    ruleLogging.row(loggingValues(id, logs, meterName(context, stateful), context.observed.row(ruleAcl, id))),
  ],
});

const loggedDrop = new Rows('ACL', {
  nested: ({ priority, action }) => priority === LOGGED_DROP_PRIORITY && action === 'drop',
  heldBy: [groupAcls],
  identifiedBy: ['direction'],
  columns: ['priority', 'action', 'match', ...LOG_COLUMNS],
});

export const droppedLogs = defineExtension<SecurityGroupState, CoveringLog>({
  owns: [loggedDrop],
  load: (session, ids) => session.rows(dropLogsOfGroups(ids)),
  desired({ id }, logs, context) {
    const log = chosen(logs, logs.length > 1 ? context.observed.row(loggedDrop, id) : undefined);
    if (!log) return [];
    const shared = { priority: LOGGED_DROP_PRIORITY, action: 'drop', ...logColumns(log, meterName(context, true)) };
    return [
      loggedDrop.row(
        { ...shared, direction: 'from-lport', match: `inport == @${portGroupName(id)} && ip` },
        groupAcls.of(id),
      ),
      loggedDrop.row(
        { ...shared, direction: 'to-lport', match: `outport == @${portGroupName(id)} && ip` },
        groupAcls.of(id),
      ),
    ];
  },
});

const dropLogging = dropAcl.amendment(LOGGING_COLUMNS);

function currentDrop({ observed }: Context, match: string): NbRow<'ACL'> | undefined {
  return observed.rows(dropAcl, CLOUD_ID).find((acl) => acl.match === match);
}

export const cloudWideDropLogs = defineExtension<Identified, CoveringLog>({
  owns: [dropLogging],
  dependsOn: { logging: () => Promise.resolve([{ id: CLOUD_ID }]) },
  load: (session) => session.rows(dropLogsOfCloud),
  desired: (_cloud, logs, context) =>
    DROP_MATCHES.map((match) =>
      dropLogging.row(
        { match, ...loggingValues(match, logs, meterName(context, true), currentDrop(context, match)) },
        dropAcls.of(CLOUD_ID),
      ),
    ),
});
