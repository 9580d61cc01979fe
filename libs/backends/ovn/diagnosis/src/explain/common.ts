/** The links that every kind of object has: on its way from SQL to Southbound, and past the services that carry it. */
import type { PlanEntry } from '@deuteron/bus';
import { OVN, readServiceProcesses, StandardAttributesRow, type ServiceProcess } from '@deuteron/model';
import { ExternalId } from '@deuteron/ovn-schema';
import { anyOf, sql, type Destination, type Session } from '@deuteron/platform/database';
import { RemoteFailure } from '@deuteron/platform/messaging';
import { Unavailable } from '@deuteron/platform/runtime';
import { fault, ok, type Finding, type Step } from '../chain.js';
import type { Cloud } from '../cloud.js';
import { certain } from '../lookup.js';
import { duration, listed } from '../words.js';

/** One look at a cloud, through one snapshot of SQL. */
export interface Look {
  readonly cloud: Cloud;
  readonly session: Session;
}

interface Marked {
  readonly external_ids: Readonly<Partial<Record<string, string>>>;
}

export const revisionIn = (row: Marked | undefined) => row?.external_ids[ExternalId.revisionNumber];

export async function revisionOf({ session }: Look, { standard_attr_id: id }: { standard_attr_id: number }) {
  return (await certain(session.findOne(StandardAttributesRow, { id }))).revision_number;
}

export function disabled(subject: string, command: string): Finding {
  return fault('disabled', `${subject} is administratively down`, `Enable it: ${command}`);
}

/** The copy of a service that does its work, or else why none does. */
export async function workerOf({ session }: Look, service: string): Promise<ServiceProcess | Finding> {
  const copies = (await readServiceProcesses(session)).filter((each) => each.service === service);
  const worker = copies.find(({ role }) => role !== 'standby');
  if (worker) return worker;
  if (copies.length === 0)
    return fault(
      'service_down',
      `no ${service} is running`,
      `Start it, or restart one that hangs: deuteron serve ${service}`,
    );
  const lacks = [...new Set(copies.flatMap((copy) => copy.lacks))];
  const why = lacks.length > 0 ? `: it cannot reach ${listed(lacks)}` : '';
  return fault('service_down', `no ${service} is active${why}`, 'See "deuteron status".');
}

/** The items for a destination that mention any of some ids, and for how many seconds the oldest has waited. */
export async function waitingFor<Item>({ session }: Look, { name }: Destination<Item>, ids: readonly string[]) {
  const rows = await session.rows<{ items: string; age: number }>(sql`
    SELECT items, TIMESTAMPDIFF(SECOND, created_at, NOW(6)) AS age FROM deuteron_outbox
    WHERE destination = ${name} AND ${anyOf(ids.map((id) => sql`INSTR(items, ${id})`))} ORDER BY id`);
  const items = rows
    .flatMap((row) => JSON.parse(row.items) as Item[])
    .filter((item) => ids.some((id) => JSON.stringify(item).includes(id)));
  return { items, age: rows[0]?.age ?? 0 };
}

export function outboxStep(look: Look, ids: readonly string[]): Step {
  return [
    'outbox',
    async () => {
      const { items, age } = await waitingFor(look, OVN, ids);
      if (items.length === 0) return ok('no change waits for OVN');
      await look.cloud.ovn.northbound.whenReady();
      const waited = `a change has waited ${duration(age)} for OVN`;
      const translator = await workerOf(look, 'ovn-translator');
      if ('state' in translator) return { ...translator, detail: `${waited}, and ${translator.detail}` };
      const trouble = translator.troubles[`relay ${OVN.name}`];
      const remedy = 'Ask again if "deuteron status" shows a backlog that shrinks. Otherwise restart ovn-translator.';
      return fault('outbox_waiting', trouble ? `${waited}: ${trouble}` : waited, remedy);
    },
  ];
}

/** Nothing when the translator cannot be asked, which other links report. */
async function differencesOf(look: Look, keys: readonly string[]): Promise<PlanEntry[] | undefined> {
  if ('state' in (await workerOf(look, 'ovn-translator'))) return undefined;
  return look.cloud.differences(keys).catch((error: unknown) => {
    if (error instanceof Unavailable || error instanceof RemoteFailure) return undefined;
    throw error;
  });
}

const SYNC = '"deuteron ovn sync" shows all differences, and --apply mends them.';

function faultOf({ action, key, table = 'row', details }: PlanEntry): Finding {
  const problems = {
    fail: `${key} cannot be written: ${details.join('; ')}`,
    create: `Northbound lacks the ${table} of ${key}`,
    update: `the ${table} of ${key} differs: ${details.join('; ')}`,
    delete: `a ${table} is left over from ${key}`,
    orphan: `a ${table} is left over from ${key}`,
  };
  return fault('northbound_differs', problems[action], SYNC);
}

export async function differenceIn(look: Look, keys: readonly string[]): Promise<Finding | undefined> {
  const [first] = (await differencesOf(look, keys)) ?? [];
  return first && faultOf(first);
}

/** The translator compares every column. Without it, the row and its revision still tell most. */
export async function compared(
  look: Look,
  keys: readonly string[],
  what: string,
  row: Marked | undefined,
  revision?: number,
) {
  const differences = await differencesOf(look, keys);
  if (differences?.[0]) return faultOf(differences[0]);
  if (!row) return fault('northbound_differs', `${what} is missing`, SYNC);
  if (differences) return ok(`${what} agrees with the database`);
  const written = revisionIn(row);
  if (revision === undefined) return ok(`${what} is there; no translator could compare the rest`);
  if (written === String(revision)) return ok(`${what} has revision ${revision}; no translator could compare the rest`);
  return fault('northbound_differs', `${what} has revision ${written ?? 'none'}, and the database ${revision}`, SYNC);
}

export function northdIsBehind(what: string): Finding {
  return fault(
    'northd_behind',
    `ovn-northd has not passed ${what} on`,
    'Start ovn-northd, or read in its log why it is stuck.',
  );
}

/** Shows only when it is broken. It comes last, since what is set up already works without the bus. */
export function busStep({ cloud }: Look): Step {
  return ['bus', () => cloud.bus().then(() => undefined)];
}
