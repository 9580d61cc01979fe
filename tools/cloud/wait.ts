import { once } from 'node:events';
import { randomInt } from 'node:crypto';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryClaim } from './claim.ts';

export const LOOPBACK = '127.0.0.1';

export interface Patience {
  timeoutMs?: number;
  /** Ends the wait early, with the signal's reason. */
  signal?: AbortSignal;
}

/** Repeats `attempt`, ever less often, until it stops throwing. When time is up, its last error is the outcome. */
export async function eventually<T>(
  attempt: () => T | Promise<T>,
  { timeoutMs = 30_000, signal }: Patience = {},
): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (let pauseMs = 10; ; pauseMs = Math.min(pauseMs * 1.5, 250)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() >= deadline) throw error;
    }
    await sleep(pauseMs);
    signal?.throwIfAborted();
  }
}

/** Resolves if something accepts connections on a loopback port or a Unix socket. */
export async function accepts(address: number | string, host = LOOPBACK): Promise<void> {
  const socket = typeof address === 'number' ? connect(address, host) : connect(address);
  await once(socket, 'connect');
  socket.destroy();
}

export async function isFree(port: number): Promise<boolean> {
  const probe = createServer().listen(port, LOOPBACK);
  try {
    await once(probe, 'listening');
  } catch {
    return false;
  }
  await once(probe.close(), 'close');
  return true;
}

/**
 * No other caller gets the port, even while its server is stopped. It lies below the kernel's ephemeral range, where an
 * outgoing connection could take it meanwhile.
 */
export async function freePort(): Promise<number> {
  const port = randomInt(10_000, 32_768);
  return (await tryClaim(`port ${port}`)) && (await isFree(port)) ? port : freePort();
}
