import { Locks, RouterRow } from '@deuteron/model';
import type { Lock, Session, Transaction } from '@deuteron/platform/database';
import { RouterNotFound, type RouterPort, type RouterRef } from '@deuteron/plugins/router';
import { SubnetIsNotOnRouter } from '../errors.js';

/** Whatever changes a router's VPN revises the router first, as changes to its ports and routes do. */
export function routerLock(id: string): Lock {
  return Locks.revise(RouterRow, [id]);
}

export function lockRouter(tx: Transaction, id: string): Promise<RouterRef> {
  return tx.lock(routerLock(id), () => getRouter(tx, id));
}

export async function getRouter(session: Session, id: string): Promise<RouterRef> {
  const router = await session.findOne(RouterRow, { id });
  if (!router) throw new RouterNotFound(id);
  return router;
}

export function cidrOnRouter(routerId: string, routerPorts: readonly RouterPort[], subnetId: string): string {
  const address = routerPorts.flatMap(({ addresses }) => addresses).find(({ subnet_id }) => subnet_id === subnetId);
  if (!address) throw new SubnetIsNotOnRouter(subnetId, routerId);
  return address.cidr;
}
