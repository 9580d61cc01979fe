/**
 * Which deletes take access away. These get 503 until the backend has applied them, since a 204 would tell the caller that
 * traffic has stopped. The objects of all other deletes, such as networks, routers, address groups and RBAC policies,
 * can only go once nothing uses them, or carry no traffic.
 */
import type { Transaction } from '@deuteron/platform/database';
import type { Caller } from '@deuteron/platform/rest';

/** By the name of their policy rule. */
const ALWAYS_REVOKING = new Set([
  'delete_security_group_rule',
  // Its rules go with it, and so do those of other groups that name it.
  'delete_security_group',
  'delete_floatingip',
  'delete_floatingip_port_forwarding',
  // Its subports are cut off.
  'delete_trunk',
  'delete_ipsec_site_connection',
  'delete_vpnservice',
]);

const revoking = new WeakSet<Transaction>();

/**
 * For the delete of a port that is bound, or that a floating IP or a forwarding leads to. That takes access away unless a
 * service makes the request: Nova deletes a port after it has unplugged it, and would put the server in ERROR for a 503.
 */
export function noteDeleteOfPortInUse(tx: Transaction, { authority }: Caller): void {
  if (!authority.isService && !authority.credentials.service_roles?.includes('service')) revoking.add(tx);
}

export function takesAccessAway(rule: string, tx: Transaction): boolean {
  return ALWAYS_REVOKING.has(rule) || revoking.has(tx);
}
