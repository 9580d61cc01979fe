import type { Transaction } from '@deuteron/platform/database';
import { recordChangeWithDependents } from '../objects/changes.js';

declare module '../objects/changes.js' {
  interface ChangeKinds {
    qos_policy: true;
    network_qos: true;
  }
}

/** A policy's rules have changed, wherever it applies. */
export function recordPolicyChange(tx: Transaction, policyId: string): void {
  recordChangeWithDependents(tx, 'qos_policy', [policyId]);
}

/** A network has another policy, and so have the ports, floating IPs and gateways that inherit it. */
export function recordNetworkPolicyChange(tx: Transaction, networkId: string): void {
  recordChangeWithDependents(tx, 'network_qos', [networkId]);
}
