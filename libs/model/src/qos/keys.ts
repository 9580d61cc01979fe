import type { Transaction } from '@deuteron/platform/database';
import { OVN } from '../objects/ovn-keys.js';

/** Has OVN show a policy's present rules, wherever it applies. */
export function syncPolicyToOvn(tx: Transaction, policyId: string): void {
  tx.outbox.add(OVN, `qos_policy+:${policyId}`);
}

/** Has OVN show a network's present policy on the ports, floating IPs and gateways that inherit it. */
export function syncNetworkPolicyToOvn(tx: Transaction, networkId: string): void {
  tx.outbox.add(OVN, `network_qos+:${networkId}`);
}
