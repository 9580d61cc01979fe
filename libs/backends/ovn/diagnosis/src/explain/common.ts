/** The checks that every kind of object shares, from SQL through Northbound to Southbound. */
import { OVN, type PlanEntry } from '@deuteron/bus';
import {
  activeProcessOf,
  certain,
  duration,
  fault,
  ok,
  waitingFor,
  type Context as AnyContext,
  type Finding,
  type Step,
} from '@deuteron/core/diagnosis';
import { StandardAttributesRow } from '@deuteron/model';
import { ExternalId } from '@deuteron/ovn-schema';
import { RemoteFailure } from '@deuteron/platform/messaging';
import { Unavailable } from '@deuteron/platform/runtime';
import type { OvnCloud } from '../ovn-cloud.js';

export interface Context extends AnyContext {
  readonly cloud: OvnCloud;
}

interface OvnRow {
  readonly external_ids: Readonly<Partial<Record<string, string>>>;
}

export const revisionIn = (row: OvnRow | undefined) => row?.external_ids[ExternalId.revisionNumber];

export async function revisionOf({ session }: Context, { standard_attr_id: id }: { standard_attr_id: number }) {
  return (await certain(session.findOne(StandardAttributesRow, { id }))).revision_number;
}

export function outboxStep(context: Context, ids: readonly string[]): Step {
  return [
    'outbox',
    async () => {
      const { items, age } = await waitingFor(context.session, OVN, ids);
      if (items.length === 0) return ok('no change waits for OVN');
      await context.cloud.ovn.northbound.whenReady();
      const waited = `a change has waited ${duration(age)} for OVN`;
      const translator = await activeProcessOf(context.session, 'ovn-translator');
      if ('state' in translator) return { ...translator, detail: `${waited}, and ${translator.detail}` };
      const trouble = translator.troubles[`relay ${OVN.name}`];
      const remedy = 'Ask again if "deuteron status" shows a backlog that shrinks. Otherwise restart ovn-translator.';
      return fault('outbox_waiting', trouble ? `${waited}: ${trouble}` : waited, remedy);
    },
  ];
}

/** Undefined when the translator cannot be asked, which other links report. */
async function differencesOf(context: Context, keys: readonly string[]): Promise<PlanEntry[] | undefined> {
  if ('state' in (await activeProcessOf(context.session, 'ovn-translator'))) return undefined;
  return context.cloud.differences(keys).catch((error: unknown) => {
    if (error instanceof Unavailable || error instanceof RemoteFailure) return undefined;
    throw error;
  });
}

const SYNC = '"deuteron ovn sync" shows all differences, and --apply repairs them.';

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

export async function differenceIn(context: Context, keys: readonly string[]): Promise<Finding | undefined> {
  const [first] = (await differencesOf(context, keys)) ?? [];
  return first && faultOf(first);
}

/** The translator compares every column. Without it, only the row's presence and revision are checked. */
export async function compareWithNorthbound(
  context: Context,
  keys: readonly string[],
  what: string,
  row: OvnRow | undefined,
  revision?: number,
) {
  const differences = await differencesOf(context, keys);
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
