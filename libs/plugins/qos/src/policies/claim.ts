import { Locks, QosPolicyRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';

/** Until the commit, the policy gains no user and nobody else changes it or its rules. */
export async function claimPolicy(tx: Transaction, id: string): Promise<void> {
  if (tx.firstTime(`claim_qos_policy:${id}`))
    await Promise.all([tx.lock(Locks.revise(QosPolicyRow, [id])), tx.lock(Locks.noNewReferences(QosPolicyRow, id))]);
}
