import type { RecordChange } from '@deuteron/bus';
import { reverseName, versionOf, type IpVersion } from '@deuteron/ip';
import type { ServiceSession } from '@deuteron/platform/identity';
import { createLogger } from '@deuteron/platform/runtime';
import { Counter } from 'prom-client';
import { Account, Refusal, type RecordSet, type Zone } from './account.js';
import type { DesignateOptions } from './options.js';

const log = createLogger('designate');

const refusals = new Counter({
  name: 'deuteron_designate_refusals_total',
  help: 'Changes to external DNS that were dropped, because the zone is missing, the name is taken or Designate refused.',
});

type Edit = Pick<RecordChange, 'before' | 'after'> & Pick<RecordSet, 'name' | 'type'>;

/** A set is ours to edit only if it has one of our records, and whatever else it has is kept. */
async function edit(account: Account, zone: Zone, { name, type, before, after }: Edit): Promise<void> {
  const set = await account.recordSet(zone, name, type);
  if (!set) return after.length > 0 ? account.create(zone, { name, type, records: after }) : undefined;
  const others = set.records.filter((record) => !before.includes(record) && !after.includes(record));
  if (others.length === set.records.length || !account.mayChange(zone, set)) {
    if (after.length > 0) throw new Refusal('duplicate_recordset', `${name} has other ${type} records already`);
    return;
  }
  const records = [...others, ...after];
  const isSame = records.length === set.records.length && after.every((record) => set.records.includes(record));
  if (!isSame) await account.change(zone, set, records);
}

/** Resolves to false if the step was refused. An outage rejects, so that the change is tried again. */
async function attempt({ fqdn, project_id }: RecordChange, step: () => Promise<void>): Promise<boolean> {
  try {
    await step();
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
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

  async apply(change: RecordChange): Promise<void> {
    for (const version of [4, 6] as const) {
      const only = (addresses: string[]): string[] => addresses.filter((address) => versionOf(address) === version);
      const part = { ...change, before: only(change.before), after: only(change.after) };
      if (part.before.length + part.after.length === 0) continue;
      const published = await attempt(part, () => this.#forward(part, version));
      if (!this.options.allow_reverse_dns_lookup) continue;
      for (const address of part.before.filter((each) => !part.after.includes(each)))
        await attempt(part, () => this.#reverse(part, address, false));
      // No address may lead to a name that does not lead back to it.
      for (const address of published ? part.after : []) await attempt(part, () => this.#reverse(part, address, true));
    }
  }

  async #forward({ project_id, zone: zoneName, fqdn, before, after }: RecordChange, version: IpVersion): Promise<void> {
    const account = new Account(this.session, project_id);
    const zone = await account.zone(zoneName);
    if (zone) await edit(account, zone, { name: fqdn, type: version === 4 ? 'A' : 'AAAA', before, after });
    else if (after.length > 0) throw new Refusal('zone_not_found', `the project has no zone ${zoneName}`);
  }

  /** Reverse zones are made when first needed, and never deleted. */
  async #reverse(change: RecordChange, address: string, wanted: boolean): Promise<void> {
    const account = new Account(this.session);
    const zoneName = `${reverseName(address, this.options[`ipv${versionOf(address)}_ptr_zone_prefix_size`])}.`;
    const email = this.options.ptr_zone_email || `admin@${change.zone.slice(0, -1)}`;
    const zone = (await account.zone(zoneName)) ?? (wanted ? await account.createZone(zoneName, email) : undefined);
    const records = { before: [change.fqdn], after: wanted ? [change.fqdn] : [] };
    if (zone) await edit(account, zone, { name: `${reverseName(address)}.`, type: 'PTR', ...records });
  }
}
