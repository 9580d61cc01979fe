import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

/** Keeps other processes from a folder. An abstract socket is a lock that the kernel releases however this one ends. */
export async function claim(folder: string, refusal: string): Promise<void> {
  const lock = createServer().listen(`\0deuteron-${createHash('sha256').update(folder).digest('hex')}`);
  await once(lock.unref(), 'listening').catch(() => {
    throw new Error(refusal);
  });
}
