import { FULL_REPAIR_KEY, WRITER_KEY } from '@deuteron/backends/ovn/engine';
import type { RepairReply } from '@deuteron/bus';
import { OVN } from '@deuteron/model';
import { nb, openNorthbound } from '@deuteron/ovn-schema';
import { identifier, sql, type Database } from '@deuteron/platform/database';
import { StartupError, type Config } from '@deuteron/platform/runtime';
import { assertWritable, OVN_READY_MS, withDatabase } from '../takeover/connections.js';
import { awaitBacklog, deliverOutbox, describeBacklog, isEmpty, readBacklog } from '../takeover/outbox.js';
import { repairStale, withWriter } from '../takeover/writer.js';

export interface HandbackFlags {
  /** Seconds. */
  timeout: number;
  discard?: boolean;
  json?: boolean;
}

/** Resolves to the keys that cannot be written. Their revisions stay behind, so Neutron's maintenance retries them. */
function settleNorthbound(config: Config, db: Database, giveUp: AbortSignal): Promise<RepairReply['failed']> {
  return withWriter(config, db, async (writer, isService) => {
    if (isService) throw new StartupError('Deuteron still runs on this cloud: stop its services on every host first');
    await awaitBacklog(db, (backlog) => !(OVN.name in backlog), giveUp);
    return repairStale(writer);
  });
}

/**
 * Our tables hold what Nova was told, quota credit, chassis and the like. Neutron will change the truth behind them, so
 * they are emptied, and a later takeover rebuilds them. Neutron's own tallies were not kept, so it must count afresh.
 */
function forgetOwnState(db: Database): Promise<void> {
  return db.transaction('handback', async (tx) => {
    const tables = await tx.rows<{ name: string }>(sql`
      SELECT table_name AS name FROM information_schema.tables
      WHERE table_schema = DATABASE() AND table_name REGEXP '^deuteron_' AND table_name <> 'deuteron_migrations'`);
    await Promise.all([
      ...tables.map(({ name }) => tx.rows(sql`DELETE FROM ${identifier(name)}`)),
      tx.rows(sql`UPDATE quotausages SET dirty = TRUE`),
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
  const patience = () => AbortSignal.timeout(flags.timeout * 1000);
  return withDatabase(config, async (db) => {
    await assertWritable(db);
    let unwritten = await settleNorthbound(config, db, patience());
    if (!isEmpty(await readBacklog(db))) {
      await deliverOutbox(config, configFlags, db, patience());
      // The services may have changed a port's status meanwhile.
      unwritten = await settleNorthbound(config, db, patience());
    }
    const discarded = await readBacklog(db);
    if (!isEmpty(discarded) && !flags.discard) {
      throw new StartupError(
        `the outbox still has rows (${describeBacklog(discarded)}), so nothing was handed back. ` +
          'Bring their receivers back and run this again, or drop them with --discard',
      );
    }
    await forgetOwnState(db);
    await unmarkNorthbound(config);

    if (flags.json) {
      console.log(JSON.stringify({ discarded, unwritten }, undefined, 2));
      return;
    }
    console.log(isEmpty(discarded) ? 'The outbox is delivered.' : `Discarded: ${describeBacklog(discarded)}.`);
    for (const { key, error } of unwritten) console.log(`${key} is left for Neutron to repair: ${error}`);
    console.log('The cloud is handed back. Neutron can be started.');
  });
}
