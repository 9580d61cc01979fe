import type { OvsdbClient } from './client.js';
import type { Tables } from './schema.js';

type Client = OvsdbClient<Tables>;

/**
 * The locks of one database, for a duty that also needs another. A process that is cut off from the other neither
 * queues for a lock nor keeps it, so the duty goes to one that can do it.
 */
export function locksWhileReady(
  locks: Pick<Client, 'lock'>,
  needed: Pick<Client, 'ready' | 'onReadyChange'>,
): Pick<Client, 'lock'> {
  return {
    lock(name, onChange) {
      let release: (() => void) | undefined;
      let held = false;
      const leave = () => {
        release?.();
        release = undefined;
      };
      const follow = (ready: boolean) => {
        if (ready) release ??= locks.lock(name, (now) => onChange((held = now)));
        // A holder gives the lock up itself, once its duty has stopped.
        else if (held) onChange((held = false));
        else leave();
      };
      const unsubscribe = needed.onReadyChange(follow);
      follow(needed.ready);
      return () => {
        unsubscribe();
        leave();
      };
    },
  };
}
