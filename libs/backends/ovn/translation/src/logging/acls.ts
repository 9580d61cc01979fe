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
import { idInName, logName, portGroupName } from '@deuteron/ovn-schema';
import { sql, type Sql } from '@deuteron/platform/database';
import { CLOUD_ID, DROP_MATCHES, dropAcl, dropAcls } from '../cloud.js';
import { groupAcls, ruleAcl, type RuleState, type SecurityGroupState } from '../security/groups.js';
import { meterName } from './meters.js';

/** A log that covers the object `id`. */
interface Covering extends Identified {
  readonly log_id: string;
  readonly enabled: boolean | null;
}

/** Between the rules and the drop group, so that what a group drops is told apart from what the whole cloud drops. */
const LOGGED_DROP_PRIORITY = 1001;
const LOG_RELATED = 'log-related';
const LOG_COLUMNS = ['log', 'name', 'meter', 'severity'] as const;
const MARKS = { columns: [...LOG_COLUMNS, 'label'], mapKeys: { options: [LOG_RELATED] } } as const;

const OLDEST_FIRST = sql`ORDER BY logs.standard_attr_id`;
const CLOUD_WIDE = sql`logs.resource_id IS NULL AND logs.target_id IS NULL`;

function ofGroupOrItsPort(groupId: Sql): Sql {
  return sql`logs.resource_id = ${groupId} OR logs.resource_id IS NULL AND EXISTS (
    SELECT 1 FROM securitygroupportbindings b WHERE b.port_id = logs.target_id AND b.security_group_id = ${groupId})`;
}

/** An ACL keeps the log that it names, even a disabled one, until a log that is more in force replaces it. */
function chosen(logs: readonly Covering[], current: NbRow<'ACL'> | undefined): Covering | undefined {
  const named = logs.find(({ log_id }) => logName(log_id) === current?.name);
  return named?.enabled ? named : (logs.find(({ enabled }) => enabled) ?? named);
}

function logColumns({ log_id, enabled }: Covering, meter: string): Values<'ACL'> {
  return { log: enabled === true, name: logName(log_id), meter, severity: 'info' };
}

/** OVN finds the ACL that logs a connection's replies by this number, so it must differ between ACLs and not be 0. */
function labelFor(seed: string): number {
  return createHash('sha256').update(seed).digest().readUInt32BE() || 1;
}

function marks(
  seed: string,
  logs: readonly Covering[],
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

const ruleMarks = ruleAcl.amendment(MARKS);

export const acceptedLogs = defineExtension<RuleState, Covering>({
  owns: [ruleMarks],
  dependsOn: { logging: (session) => session.rows(sql`SELECT id FROM securitygrouprules`) },
  load: (session, ids) =>
    session.rows(sql`
      SELECT r.id, logs.id AS log_id, enabled FROM securitygrouprules r
      JOIN logs ON ${ofGroupOrItsPort(sql`r.security_group_id`)} OR ${CLOUD_WIDE}
      WHERE r.id IN (${ids}) AND event IN ('ACCEPT', 'ALL') ${OLDEST_FIRST}`),
  desired: ({ id, stateful }, logs, context) => [
    ruleMarks.row(marks(id, logs, meterName(context, stateful), context.observed.row(ruleAcl, id))),
  ],
});

const loggedDrop = new Rows('ACL', {
  nested: ({ priority, action }) => priority === LOGGED_DROP_PRIORITY && action === 'drop',
  heldBy: [groupAcls],
  identifiedBy: ['direction'],
  columns: ['priority', 'action', 'match', ...LOG_COLUMNS],
});

export const droppedLogs = defineExtension<SecurityGroupState, Covering>({
  owns: [loggedDrop],
  load: (session, ids) =>
    session.rows(sql`
      SELECT g.id, logs.id AS log_id, enabled FROM securitygroups g JOIN logs ON ${ofGroupOrItsPort(sql`g.id`)}
      WHERE g.id IN (${ids}) AND event IN ('DROP', 'ALL') AND enabled ${OLDEST_FIRST}`),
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

const dropMarks = dropAcl.amendment(MARKS);

function currentDrop({ observed }: Context, match: string): NbRow<'ACL'> | undefined {
  return observed.rows(dropAcl, CLOUD_ID).find((acl) => acl.match === match);
}

export const cloudWideDropLogs = defineExtension<Identified, Covering>({
  owns: [dropMarks],
  dependsOn: { logging: () => Promise.resolve([{ id: CLOUD_ID }]) },
  load: (session) =>
    session.rows(sql`
      SELECT ${CLOUD_ID} AS id, logs.id AS log_id, enabled FROM logs
      WHERE ${CLOUD_WIDE} AND event IN ('DROP', 'ALL') ${OLDEST_FIRST}`),
  desired: (_cloud, logs, context) =>
    DROP_MATCHES.map((match) =>
      dropMarks.row(
        { match, ...marks(match, logs, meterName(context, true), currentDrop(context, match)) },
        dropAcls.of(CLOUD_ID),
      ),
    ),
});
