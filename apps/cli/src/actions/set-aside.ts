import { duration } from '@deuteron/core/diagnosis';
import { deleteSetAside, listSetAside, retrySetAside, type SetAsideItem } from '@deuteron/platform/database';
import { StartupError, type Config } from '@deuteron/platform/runtime';
import { columns, printable } from '../ask/text.js';
import { counted } from '../progress.js';
import { assertWritable, withDatabase } from '../takeover/connections.js';

export interface SetAsideFlags {
  destination?: string;
  all?: boolean;
  json?: boolean;
}

function itemLines(items: readonly SetAsideItem[]): string[] {
  const lines = columns(
    items.map(({ id, destination, waited_seconds, subject }) => [
      `${id}`,
      destination,
      duration(waited_seconds),
      subject,
    ]),
  );
  return items.flatMap(({ behind, attempts, error }, index) => [
    lines[index] ?? '',
    behind === null
      ? `      after ${counted(attempts, 'attempt')}: ${printable(error)}`
      : `      waits behind ${behind}`,
  ]);
}

export async function actOnSetAside(
  config: Config,
  verb: 'list' | 'retry' | 'drop',
  ids: readonly number[],
  { destination, all, json }: SetAsideFlags,
): Promise<void> {
  if (verb === 'drop' && ids.length === 0 && !all)
    throw new StartupError('name the items to drop, as "deuteron set-aside list" numbers them, or add --all');
  const items = await withDatabase(config, async (db) => {
    await assertWritable(config, db);
    const found = await db.snapshot((session) =>
      listSetAside(session, { ids: ids.length > 0 ? ids : undefined, destination }),
    );
    const unknown = ids.filter((id) => !found.some((item) => item.id === id));
    if (unknown.length > 0)
      throw new StartupError(`no item ${unknown.join(', ')} is set aside; it may have been delivered meanwhile`);
    if (verb === 'retry') await db.transaction('retry_set_aside', (tx) => retrySetAside(tx, found));
    if (verb === 'drop') await db.transaction('drop_set_aside', (tx) => deleteSetAside(tx, found));
    return found;
  });

  if (json) console.log(JSON.stringify({ items: items.map(({ order_key: _key, ...item }) => item) }, undefined, 2));
  else if (items.length === 0) console.log(`Nothing is set aside${destination ? ` for ${destination}` : ''}.`);
  else if (verb === 'list') console.log(itemLines(items).join('\n'));
  else if (verb === 'retry') console.log(`${counted(items.length, 'item')} will be tried again now.`);
  else console.log(`Dropped ${counted(items.length, 'item')}.`);
}
