import { setTimeout as sleep } from 'node:timers/promises';
import { selectFrom } from '@deuteron/model';
import { countSetAside, listSetAside, retrySetAside, type Database } from '@deuteron/platform/database';
import { allNamed, type Config, ServiceOptions } from '@deuteron/platform/runtime';
import { neededServices } from '../needed-services.js';
import { clearProgress, showProgress } from '../progress.js';
import { serviceArguments } from '../services.js';
import { Supervisor } from '../supervisor/supervisor.js';

const POLL_MS = 200;
/** These rows answer a gateway's request, and mean nothing once it has stopped. */
const REPLIES = 'placement-refused';

/** The number of outbox rows for each destination that has any, and of its items that are set aside. */
export type Backlog = Record<string, number>;

export async function readBacklog(db: Database): Promise<Backlog> {
  const { rows, setAside } = await db.snapshot((session) =>
    allNamed({
      rows: session.rows(
        selectFrom('deuteron_outbox')
          .select((eb) => ['destination', eb.fn.countAll<number>().as('total')])
          .where('destination', '<>', REPLIES)
          .groupBy('destination'),
      ),
      setAside: countSetAside(session),
    }),
  );
  return Object.fromEntries([
    ...rows.map(({ destination, total }) => [destination, total] as const),
    ...setAside.map(({ destination, items }) => [`${destination} (set aside)`, items] as const),
  ]);
}

export function isEmpty(backlog: Backlog): boolean {
  return Object.keys(backlog).length === 0;
}

export function describeBacklog(backlog: Backlog): string {
  return Object.entries(backlog)
    .map(([destination, total]) => `${total} for ${destination}`)
    .join(', ');
}

export async function awaitBacklog(
  db: Database,
  isDone: (backlog: Backlog) => boolean,
  giveUp: AbortSignal,
): Promise<void> {
  for (let backlog = await readBacklog(db); !isDone(backlog) && !giveUp.aborted; backlog = await readBacklog(db)) {
    showProgress(`Delivering the outbox: ${describeBacklog(backlog)}`);
    await sleep(POLL_MS);
  }
  clearProgress();
}

/** Runs the services that deliver the outbox, but no API that would refill it, until it is empty. */
export async function deliverOutbox(
  config: Config,
  configFlags: readonly string[],
  db: Database,
  giveUp: AbortSignal,
): Promise<void> {
  await db.transaction('retry_set_aside', async (tx) => retrySetAside(tx, await listSetAside(tx)));
  const supervisor = new Supervisor({
    services: neededServices(config)
      .filter((name) => name !== 'api-gateway')
      .map((name) => ({ name, args: [...serviceArguments(name, config), ...configFlags] })),
    stopTimeoutMs: config.get(ServiceOptions).stop_timeout * 1000,
    unknownOptions: [],
  });
  const ended = new AbortController();
  await Promise.all([
    supervisor.run().finally(() => ended.abort()),
    awaitBacklog(db, isEmpty, AbortSignal.any([giveUp, ended.signal])).finally(() => supervisor.stop()),
  ]);
}
