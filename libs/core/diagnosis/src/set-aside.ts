/** What the relays have set aside, because it keeps failing. */
import { countSetAside, listSetAside, type Session, type SetAsideItem } from '@deuteron/platform/database';
import { fault, type Link } from './chain.js';
import { duration } from './words.js';

/** One destination's count, with its oldest item. */
export interface SetAsideSummary extends Pick<SetAsideItem, 'destination' | 'subject' | 'error' | 'waited_seconds'> {
  readonly items: number;
}

export async function summariseSetAside(session: Session): Promise<SetAsideSummary[]> {
  const counts = await countSetAside(session);
  const oldest = await listSetAside(session, { ids: counts.map(({ first_id }) => first_id) });
  return oldest.map(({ destination, subject, error, waited_seconds }) => {
    const items = counts.find((count) => count.destination === destination)?.items ?? 1;
    return { destination, items, subject, error, waited_seconds };
  });
}

export function faultOfSetAside({ destination, items, subject, error, waited_seconds }: SetAsideSummary): Link {
  const others = items > 1 ? `, with ${items - 1} more` : '';
  const detail = `set aside for ${duration(waited_seconds)}${others}: ${subject}: ${error}`;
  const remedy = `Fix the cause, and it is delivered at its next attempt. To see, retry or drop it: deuteron set-aside list --destination ${destination}`;
  return { link: destination, ...fault('set_aside', detail, remedy) };
}

/** A broken link for each destination that has something set aside about any of these objects. */
export async function checkSetAside(session: Session, ids: readonly string[]): Promise<Link[]> {
  const byDestination = Map.groupBy(await listSetAside(session, { about: ids }), ({ destination }) => destination);
  return [...byDestination.values()].flatMap(([first, ...others]) =>
    first ? faultOfSetAside({ ...first, items: others.length + 1 }) : [],
  );
}
