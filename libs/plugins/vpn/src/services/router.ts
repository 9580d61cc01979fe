import { Locks, RouterRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { RouterNotFound, type Leg, type RouterRef } from '@deuteron/plugins/router';
import { SubnetIsNotOnRouter } from '../errors.js';

/** Whatever changes a router's VPN claims it first, as changes to its legs and routes do. */
export async function claimRouter(tx: Transaction, id: string): Promise<RouterRef> {
  const [, router] = await Promise.all([tx.lock(Locks.revise(RouterRow, [id])), tx.findOne(RouterRow, { id })]);
  if (!router) throw new RouterNotFound(id);
  return router;
}

export function cidrOnRouter(routerId: string, legs: readonly Leg[], subnetId: string): string {
  const address = legs.flatMap(({ addresses }) => addresses).find(({ subnet_id }) => subnet_id === subnetId);
  if (!address) throw new SubnetIsNotOnRouter(subnetId, routerId);
  return address.cidr;
}
