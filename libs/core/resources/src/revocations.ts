/** Deletes that take access away only sometimes. Those that always do have `deleteRevokesAccess` in their definition. */
import type { Transaction } from '@deuteron/platform/database';
import type { Caller } from '@deuteron/platform/rest';

const revoking = new WeakSet<Transaction>();

/**
 * For the delete of a port that is bound, or that a floating IP or a forwarding leads to. That takes access away unless a
 * service makes the request: Nova deletes a port after it has unplugged it, and would put the server in ERROR for a 503.
 */
export function noteDeleteOfPortInUse(tx: Transaction, { authority }: Caller): void {
  if (!authority.isService && !authority.credentials.service_roles?.includes('service')) revoking.add(tx);
}

export function takesAccessAway(tx: Transaction): boolean {
  return revoking.has(tx);
}
