import { setImmediate } from 'node:timers/promises';
import { FairSemaphore } from './fair-semaphore.js';

/** This many items are mapped at once, so that ordinary requests never wait here. */
const FEW = 100;
const SLICE_MS = 5;

/** One slice runs in each turn of the event loop, however many long jobs there are. */
const slices = new FairSemaphore({ size: 1 });

/** As `Array.map`, for a list that may be long. Timers, I/O and other projects' slices run between its own. */
export async function mapYielding<Item, Result>(
  items: readonly Item[],
  map: (item: Item, index: number) => Result,
): Promise<Result[]> {
  if (items.length <= FEW) return items.map(map);
  const results: Result[] = [];
  while (results.length < items.length) {
    const release = await slices.acquire();
    try {
      await setImmediate();
      const end = performance.now() + SLICE_MS;
      do results.push(map(items[results.length] as Item, results.length));
      while (results.length < items.length && performance.now() < end);
    } finally {
      release();
    }
  }
  return results;
}
