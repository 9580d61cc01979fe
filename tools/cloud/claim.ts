import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

/**
 * Whether this is the only claim to a name on this machine, which then lasts as long as the process. An abstract socket
 * is a lock that the kernel releases however that ends.
 */
export function tryClaim(name: string): Promise<boolean> {
  const lock = createServer().listen(`\0deuteron-${createHash('sha256').update(name).digest('hex')}`);
  return once(lock.unref(), 'listening').then(
    () => true,
    () => false,
  );
}

/** Keeps other processes from a folder. */
export async function claim(folder: string, refusal: string): Promise<void> {
  if (!(await tryClaim(folder))) throw new Error(refusal);
}
