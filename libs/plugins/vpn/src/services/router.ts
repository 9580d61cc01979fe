import { Locks, RouterRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { RouterNotFound, type RouterPort, type RouterRef } from '@deuteron/plugins/router';
import { SubnetIsNotOnRouter } from '../errors.js';

/** Whatever changes a router's VPN claims it first, as changes to its ports and routes do. */
export async function claimRouter(tx: Transaction, id: string): Promise<RouterRef> {
  const [, router] = await Promise.all([tx.lock(Locks.revise(RouterRow, [id])), tx.findOne(RouterRow, { id })]);
  if (!router) throw new RouterNotFound(id);
  return router;
}

export function cidrOnRouter(routerId: string, routerPorts: readonly RouterPort[], subnetId: string): string {
  const address = routerPorts.flatMap(({ addresses }) => addresses).find(({ subnet_id }) => subnet_id === subnetId);
  if (!address) throw new SubnetIsNotOnRouter(subnetId, routerId);
  return address.cidr;
}
