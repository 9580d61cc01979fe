/** Protects what Northbound has and SQL has lost, as after a restore from a backup, until an operator decides. */
import { addressVersion } from '@deuteron/ip';
import { HeldAddressRow, NewerKeyRow, selectFrom } from '@deuteron/model';
import { ExternalId } from '@deuteron/ovn-schema';
import type { Database, Session } from '@deuteron/platform/database';
import { allNamed, createLogger, Task } from '@deuteron/platform/runtime';
import type { Catalog } from './catalog.js';
import { mapIn } from './compare.js';
import type { Goal } from './diff.js';
import { holdAddresses } from './held-addresses.js';
import { keyOf, parseKey, type Key } from './keys.js';
import type { AnyKind } from './kind.js';
import type { Observed } from './observed.js';
import type { Guard, LoadedKey } from './planner.js';
import { revisionsOf } from './revisions.js';
import { usesIn, type LiveAddress, type RowUse } from './row-use.js';
import type { AnyRow } from './rows.js';

const log = createLogger('translator');

const REMEDY = 'If SQL was restored from a backup, "deuteron ovn sync --apply" takes Northbound back to it';

interface Held extends LiveAddress {
  readonly key: Key;
  readonly uuid: string;
}

/** An object in Northbound, beside what SQL has of it. */
interface Compared {
  readonly key: Key;
  readonly written: number;
  readonly stored: { revision: number; recorded: number | null } | undefined;
}

const revisionIn = (row: AnyRow | undefined) => Number(mapIn(row, 'external_ids')[ExternalId.revisionNumber]);
const areSame = (one: LiveAddress, other: LiveAddress) =>
  one.ip_address === other.ip_address && (one.network_id ?? other.network_id) === (other.network_id ?? one.network_id);

export class RestoreGuard implements Guard {
  #newer = new Set<Key>();
  /** By IP address. */
  #held = new Map<string, Held[]>();
  #heldRows = new Set<string>();
  #lastWrite: Promise<unknown> = Promise.resolve();
  #isDue = false;
  readonly #task = new Task('find what SQL has lost', async () => {
    if (this.#isDue) await this.survey();
  });

  constructor(
    private readonly db: Database,
    private readonly catalog: Catalog,
    private readonly observed: Observed,
  ) {
    for (const { rows } of catalog.kinds.flatMap(usesIn)) {
      observed.anyTable(rows.table).onChange(({ uuid }) => {
        if (this.#heldRows.has(uuid)) this.wake();
      });
    }
  }

  start(): void {
    this.#task.start();
  }

  stop(): Promise<void> {
    return this.#task.stop();
  }

  wake(): void {
    this.#isDue = true;
    this.#task.wake();
  }

  check({ key, kind, id, cause, loaded }: LoadedKey, drafts: Goal['drafts']): void {
    if (cause === 'operator' || !loaded.exists) return;
    if (this.#newer.has(key)) throw new Error(this.#whyNewer(kind, id));
    if (this.#held.size === 0) return;
    for (const use of usesIn(kind)) {
      const own = this.#addressesIn(use, id);
      for (const address of drafts.flatMap(({ rows, values }) =>
        rows === use.rows ? use.facts.addresses(values) : [],
      )) {
        const holder = this.#held.get(address.ip_address)?.find((each) => each.key !== key && areSame(each, address));
        if (holder && !own.some((each) => areSame(each, address)))
          throw new Error(
            `Northbound has its address ${address.ip_address} for ${holder.key}, and SQL does not. ${REMEDY}`,
          );
      }
    }
  }

  failed({ key, kind, id, loaded }: LoadedKey): void {
    if (!this.#newer.has(key) && this.#revisionOf(kind, id) > (loaded.revision?.revision_number ?? Infinity))
      this.wake();
  }

  /** Compares every object's revision. Resolves to whether SQL is older than Northbound, or empty beside it. */
  survey({ isTakingOver = false } = {}): Promise<boolean> {
    return this.#inTurn(async () => {
      this.#isDue = false;
      try {
        return await this.#survey(isTakingOver);
      } catch (error) {
        this.#isDue = true;
        throw error;
      }
    });
  }

  /** For the keys that an operator has taken back to SQL, or for all. */
  release(keys?: readonly Key[]): Promise<void> {
    return this.#inTurn(async () => {
      const name = keys?.filter((key) => this.#newer.has(key)) ?? [...this.#newer];
      if (name.length === 0) return;
      await this.db.transaction('release_newer_keys', (tx) => tx.delete(NewerKeyRow, { name }));
      for (const key of name) this.#newer.delete(key);
      this.wake();
    });
  }

  #inTurn<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#lastWrite.then(job);
    this.#lastWrite = Promise.allSettled([result]);
    return result;
  }

  async #survey(isTakingOver: boolean): Promise<boolean> {
    // Northbound is read first, so that a write in between cannot make it look newer.
    const written = this.catalog.kinds.map((kind) => this.#writtenRevisions(kind));
    const { compared, remembered, deleted, anyNetwork, anyHeld } = await this.db.snapshot((session) =>
      allNamed({
        compared: Promise.all(written.map(({ kind, revisions }) => this.#compare(session, kind, revisions))),
        remembered: session.find(NewerKeyRow),
        deleted: session.rows(
          selectFrom('ovn_revision_numbers').select('resource_uuid').where('standard_attr_id', 'is', null),
        ),
        anyNetwork: session.row(selectFrom('networks').select('id').limit(1)),
        anyHeld: session.findOne(HeldAddressRow, {}),
      }),
    );
    const objects = compared.flat();
    const deletedIds = new Set(deleted.map(({ resource_uuid }) => resource_uuid));
    const orphans = objects.filter(({ key, stored }) => !stored && !deletedIds.has(parseKey(key).id));
    const known = new Set(remembered.map(({ name }) => name));
    const isAhead = ({ written, stored }: Compared) => stored !== undefined && written > stored.revision;
    // An update that was stored before this translator began may have caught up with a newer row. The record of what
    // was written still tells. It also lags after a crash, so it counts only beside an object that is plainly ahead.
    const trustsRecords = isTakingOver && objects.some(isAhead);
    const hasCaughtUp = ({ written, stored }: Compared) => trustsRecords && written > (stored?.recorded ?? Infinity);
    const newer = objects.filter((each) => isAhead(each) || hasCaughtUp(each) || (each.stored && known.has(each.key)));
    const held = [...orphans, ...newer].flatMap(({ key }) => this.#heldBy(key));

    this.#newer = new Set(newer.map(({ key }) => key));
    this.#held = Map.groupBy(held, ({ ip_address }) => ip_address);
    this.#heldRows = new Set(held.map(({ uuid }) => uuid));
    if (anyHeld || held.length + newer.length + known.size > 0) {
      await this.db.transaction('hold_what_sql_lost', async (tx) => {
        await tx.replace(
          NewerKeyRow,
          {},
          newer.map(({ key }) => ({ name: key })),
        );
        await holdAddresses(tx, held);
      });
    }
    if (held.length + newer.length > 0) {
      const counts = { orphans: orphans.length, newer: newer.length, addresses: held.length };
      log.warn(counts, 'Northbound has what SQL lacks, which is kept as it is: "deuteron ovn sync" shows it');
    }
    return newer.length > 0 || (!anyNetwork && orphans.length > 0 && orphans.length === objects.length);
  }

  #writtenRevisions(kind: AnyKind): { kind: AnyKind; revisions: Map<string, number> } {
    const rowTypes = kind.revisionType === undefined ? [] : this.catalog.rowsOf(kind);
    const ids = new Set(rowTypes.flatMap((rows) => [...this.observed.owners(rows)]));
    return { kind, revisions: new Map(Array.from(ids, (id) => [id, this.#revisionOf(kind, id)])) };
  }

  async #compare(session: Session, kind: AnyKind, written: ReadonlyMap<string, number>): Promise<Compared[]> {
    const stored = written.size > 0 ? await revisionsOf(session, kind) : undefined;
    return Array.from(written, ([id, revision]) => ({
      key: keyOf(kind.name, id),
      written: revision,
      stored: stored?.get(id),
    }));
  }

  /** A kind's first rows carry the object's own revision, if any do. The others may carry that of a port or subnet. */
  #revisionOf(kind: AnyKind, id: string): number {
    const [rows] = this.catalog.rowsOf(kind);
    return revisionIn(rows && this.observed.existing(rows, id)[0]?.row);
  }

  #whyNewer(kind: AnyKind, id: string): string {
    return `Northbound has revision ${this.#revisionOf(kind, id)} of it, with changes that SQL lacks. ${REMEDY}`;
  }

  #addressesIn({ rows, facts }: RowUse, id: string): (LiveAddress & { uuid: string })[] {
    return this.observed
      .existing(rows, id)
      .flatMap(({ row }) => facts.addresses(row).map((address) => ({ ...address, uuid: row._uuid })))
      .filter(({ ip_address }) => addressVersion(ip_address) !== undefined);
  }

  #heldBy(key: Key): Held[] {
    const { kind, id } = parseKey(key);
    return usesIn(this.catalog.kind(kind)).flatMap((use) =>
      this.#addressesIn(use, id).map((address) => ({ ...address, key })),
    );
  }
}
