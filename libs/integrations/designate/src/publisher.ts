import type { RecordChange } from '@deuteron/bus';
import { reverseName, versionOf, type IpVersion } from '@deuteron/ip';
import type { ServiceSession } from '@deuteron/platform/identity';
import { createLogger } from '@deuteron/platform/runtime';
import { Counter } from 'prom-client';
import { Account, ALL_PROJECTS, Refusal, type RecordSet, type Zone } from './account.js';
import type { DesignateOptions } from './options.js';

const log = createLogger('designate');

const refusals = new Counter({
  name: 'deuteron_designate_refusals_total',
  help: 'Changes to external DNS that were dropped, because Designate says that they are invalid.',
});

type Edit = Pick<RecordChange, 'before' | 'after'> & Pick<RecordSet, 'name' | 'type' | 'description'>;

/** Begins the description of a record set that was made here. Its holder follows. */
const DESCRIPTION_PREFIX = 'Published by the Networking service for ';

function nameTaken(name: string, type: RecordSet['type']): Refusal {
  return new Refusal('duplicate_recordset', `${name} has other ${type} records already`);
}

/** Resolves to false if the set is not ours to edit. It is if it has one of our records; whatever else it has is kept. */
async function edit(account: Account, zone: Zone, { name, type, description, before, after }: Edit): Promise<boolean> {
  const set = await account.recordSet(zone, name, type);
  if (!set) {
    if (after.length > 0) await account.create(zone, { name, type, description, records: after });
    return true;
  }
  const others = set.records.filter((record) => !before.includes(record) && !after.includes(record));
  if (others.length === set.records.length || !account.mayChange(zone, set)) return false;
  const records = [...others, ...after];
  const isSame = records.length === set.records.length && after.every((record) => set.records.includes(record));
  if (!isSame) await account.change(zone, set, records);
  return true;
}

/** All that a change removes is gone, but some of what it adds was refused. */
export class NotPublished extends Error {}

/** Resolves to false if Designate says that the step is invalid, which no retry changes. */
async function unlessInvalid({ fqdn, project_id }: RecordChange, step: () => Promise<void>): Promise<boolean> {
  try {
    await step();
    return true;
  } catch (error) {
    if (!(error instanceof Refusal && error.reason.startsWith('invalid_'))) throw error;
    refusals.inc();
    log.error(
      { project_id, reason: error.reason },
      `a record of ${fqdn} was not changed in Designate: ${error.message}`,
    );
    return false;
  }
}

/** Makes one change to a name's forward and reverse records. */
export class Publisher {
  constructor(
    private readonly session: ServiceSession,
    private readonly options: DesignateOptions,
  ) {}

  /** A refusal to add does not stop the other steps, so that a released address never keeps its name for a full quota. */
  async apply(change: RecordChange): Promise<void> {
    const refused: Refusal[] = [];
    const add = (step: () => Promise<void>) =>
      unlessInvalid(change, step).catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
        refused.push(error);
        return false;
      });
    for (const version of [4, 6] as const) {
      const only = (addresses: string[]): string[] => addresses.filter((address) => versionOf(address) === version);
      const part = { ...change, before: only(change.before), after: only(change.after) };
      if (part.before.length + part.after.length === 0) continue;
      const remaining: string[] = [];
      const published = part.after.length > 0 && (await add(() => this.#forward(part, version, remaining)));
      const removed = part.before.filter((address) => !part.after.includes(address));
      if (!published && removed.length > 0)
        await unlessInvalid(part, () => this.#forward({ ...part, before: removed, after: [] }, version, remaining));
      if (!this.options.allow_reverse_dns_lookup) continue;
      // Another project may use the same fixed IP, so a port does not remove the PTR record of a name that remains.
      const kept = [...part.after, ...(part.holder?.startsWith('port ') ? remaining : [])];
      for (const address of part.before.filter((each) => !kept.includes(each)))
        await unlessInvalid(part, () => this.#reverse(part, address, false));
      // No address may lead to a name that does not lead back to it.
      for (const address of published ? part.after : []) await add(() => this.#reverse(part, address, true));
    }
    if (refused[0]) throw new NotPublished(refused[0].message);
  }

  /** Adds to `remaining` the addresses that were to be removed, but whose record set the change may not edit. */
  async #forward(change: RecordChange, version: IpVersion, remaining: string[]): Promise<void> {
    const { project_id, caller_project_id = project_id, fqdn: name, holder, before, after } = change;
    const type = version === 4 ? 'A' : 'AAAA';
    let refusal = new Refusal('zone_not_found', `the project has no zone ${change.zone}`);
    for (const project of new Set([project_id, caller_project_id])) {
      const account = new Account(this.session, project);
      const zone = await account.zone(change.zone);
      if (!zone) continue;
      if (await edit(account, zone, { name, type, before, after, description: holder && DESCRIPTION_PREFIX + holder }))
        return;
      refusal = nameTaken(name, type);
    }
    if (after.length > 0) throw refusal;
    remaining.push(...(await this.#withdrawElsewhere(change, type)));
  }

  /**
   * For a record set that is out of the project's reach, such as one that an administrator had made in the operator's
   * zone. Anyone can give a port a name and an address that match somebody's record, so a match proves nothing. The set
   * must say that it was made for this holder, or, since Neutron's do not say, an administrator must have asked.
   */
  async #withdrawElsewhere(change: RecordChange, type: RecordSet['type']): Promise<string[]> {
    const { holder, by_admin, before, after } = change;
    const removed = before.filter((address) => !after.includes(address));
    if (holder === undefined || removed.length === 0) return [];
    const account = new Account(this.session, ALL_PROJECTS);
    const remaining = [];
    for (const zone of await account.zones(change.zone)) {
      const set = await account.recordSet(zone, change.fqdn, type);
      if (!set?.records.some((record) => removed.includes(record))) continue;
      const mayWithdraw = set.description?.startsWith(DESCRIPTION_PREFIX)
        ? set.description === DESCRIPTION_PREFIX + holder
        : by_admin;
      const others = set.records.filter((record) => !removed.includes(record));
      if (mayWithdraw) await account.change(zone, set, others);
      else remaining.push(...removed.filter((address) => set.records.includes(address)));
    }
    if (remaining.length > 0)
      log.warn(`${change.fqdn} still leads to ${remaining.join(', ')}: ${holder} has no right to that record`);
    return remaining;
  }

  /** Reverse zones are made when first needed, and never deleted. */
  async #reverse(change: RecordChange, address: string, wanted: boolean): Promise<void> {
    const account = new Account(this.session);
    const zoneName = `${reverseName(address, this.options[`ipv${versionOf(address)}_ptr_zone_prefix_size`])}.`;
    const email = this.options.ptr_zone_email || `admin@${change.zone.slice(0, -1)}`;
    const zone = (await account.zone(zoneName)) ?? (wanted ? await account.createZone(zoneName, email) : undefined);
    const records = { before: [change.fqdn], after: wanted ? [change.fqdn] : [] };
    const name = `${reverseName(address)}.`;
    if (zone && !(await edit(account, zone, { name, type: 'PTR', ...records })) && wanted) throw nameTaken(name, 'PTR');
  }
}
