import { FULL_REPAIR_KEY, WRITER_KEY } from '@deuteron/backends/ovn/engine';
import { OVN, type RepairReply } from '@deuteron/bus';
import { deleteFrom, ENTITIES, readServiceProcesses, updateTable, type Tables } from '@deuteron/model';
import { nb, openNorthbound } from '@deuteron/ovn-schema';
import type { Database } from '@deuteron/platform/database';
import { StartupError, type Config } from '@deuteron/platform/runtime';
import { usesOvn } from '../needed-services.js';
import { assertWritable, OVN_READY_MS, withDatabase } from '../takeover/connections.js';
import { awaitBacklog, deliverOutbox, describeBacklog, isEmpty, readBacklog } from '../takeover/outbox.js';
import { repairStale, withWriter } from '../takeover/writer.js';

export interface HandbackFlags {
  /** Seconds. */
  timeout: number;
  discard?: boolean;
  json?: boolean;
}

const STILL_RUNS = 'Deuteron still runs on this cloud: stop its services on every host first';

/** With OVN the translator's lock shows at once whether the services run. Without it, their heartbeats do. */
async function assertStopped(db: Database): Promise<void> {
  if ((await db.autocommit(readServiceProcesses)).length > 0) throw new StartupError(STILL_RUNS);
}

/** Resolves to the keys that cannot be written. Their revisions stay behind, so Neutron's maintenance retries them. */
function settleNorthbound(config: Config, db: Database, giveUp: AbortSignal): Promise<RepairReply['failed']> {
  return withWriter(config, db, async (writer, isService) => {
    if (isService) throw new StartupError(STILL_RUNS);
    await awaitBacklog(db, (backlog) => !(OVN.name in backlog), giveUp);
    return repairStale(writer);
  });
}

/**
 * Our tables hold derived state, such as the last Nova events, quota credit and chassis. It goes stale under Neutron,
 * so they are emptied, and a later takeover rebuilds them. `quotausages` was not kept current, so Neutron must recount.
 */
function clearOwnTables(db: Database): Promise<void> {
  return db.transaction('handback', async (tx) => {
    const ownTables = (Object.keys(ENTITIES) as (keyof Tables)[]).filter((name) => name.startsWith('deuteron_'));
    await Promise.all([
      ...ownTables.map((name) => tx.execute(deleteFrom(name))),
      tx.execute(updateTable('quotausages').set({ dirty: true })),
    ]);
  });
}

/** Without these marks, a later takeover again only reports until its plan is accepted. */
async function unmarkNorthbound(config: Config): Promise<void> {
  const northbound = openNorthbound(config, { NB_Global: { columns: ['name'] } });
  northbound.start();
  try {
    await northbound.whenReady(OVN_READY_MS);
    await northbound.transact([
      nb.setKeys('NB_Global', [], 'external_ids', { [WRITER_KEY]: null, [FULL_REPAIR_KEY]: null }),
    ]);
  } finally {
    await northbound.stop();
  }
}

export function handBack(config: Config, configFlags: readonly string[], flags: HandbackFlags): Promise<void> {
  const deadline = () => AbortSignal.timeout(flags.timeout * 1000);
  return withDatabase(config, async (db) => {
    await assertWritable(config, db);
    const hasOvn = usesOvn(config);
    if (!hasOvn) await assertStopped(db);
    let unwritten = hasOvn ? await settleNorthbound(config, db, deadline()) : [];
    if (!isEmpty(await readBacklog(db))) {
      await deliverOutbox(config, configFlags, db, deadline());
      // The services may have changed a port's status meanwhile.
      if (hasOvn) unwritten = await settleNorthbound(config, db, deadline());
    }
    const discarded = await readBacklog(db);
    if (!isEmpty(discarded) && !flags.discard) {
      throw new StartupError(
        `the outbox still has rows (${describeBacklog(discarded)}), so nothing was handed back. ` +
          'Bring their receivers back and run this again, or drop them with --discard. ' +
          '"deuteron set-aside list" shows why any are set aside',
      );
    }
    await clearOwnTables(db);
    if (hasOvn) await unmarkNorthbound(config);

    if (flags.json) {
      console.log(JSON.stringify({ discarded, unwritten }, undefined, 2));
      return;
    }
    console.log(isEmpty(discarded) ? 'The outbox is delivered.' : `Discarded: ${describeBacklog(discarded)}.`);
    for (const { key, error } of unwritten) console.log(`${key} is left for Neutron to repair: ${error}`);
    console.log('The cloud is handed back. Neutron can be started.');
  });
}
