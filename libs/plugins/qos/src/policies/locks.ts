import { Locks, QosPolicyRow } from '@deuteron/model';
import type { Locking } from '@deuteron/platform/database';

/** Until the commit, the policy gains no user and nobody else changes it or its rules. */
export function policyLocks(id: string): Locking {
  return [Locks.revise(QosPolicyRow, [id]), Locks.noNewReferences(QosPolicyRow, id)];
}
