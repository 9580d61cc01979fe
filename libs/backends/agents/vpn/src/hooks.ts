import { culprits } from '@deuteron/core/resources';
import { VpnServiceRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { EVERYTHING, type Viewer } from '@deuteron/platform/rest';
import {
  RouterHooks,
  RouterInUse,
  routerPortsOf,
  RouterStorageHooks,
  type RouterMode,
  type RouterPort,
  type RouterPortsChange,
} from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import { externalAddresses, gatewayAddresses } from './external-addresses.js';

const gatewayOf = (routerPorts: readonly RouterPort[]) => routerPorts.find(({ isGateway }) => isGateway);

async function checkNoServices(tx: Transaction, viewer: Viewer, router_id: string): Promise<void> {
  const services = await tx.find(VpnServiceRow, { router_id });
  if (services.length > 0)
    throw new RouterInUse(router_id, `delete ${culprits(viewer, 'VPN service', services)} first`);
}

/** The agent reads a router's services again whenever the router changes, so it needs no message of its own. */
async function followGateway(tx: Transaction, router_id: string, routerPorts: readonly RouterPort[]): Promise<void> {
  const addresses = gatewayAddresses(routerPorts);
  for (const service of await tx.find(VpnServiceRow, { router_id }))
    await tx.update(VpnServiceRow, { id: service.id }, externalAddresses(addresses, service));
}

/** Tunnels end on the router's own gateway, which therefore stays while it has a VPN service. */
@Injectable()
export class VpnGatewayHooks extends RouterStorageHooks {
  override async afterGatewaysChanged(tx: Transaction, viewer: Viewer, change: RouterPortsChange): Promise<void> {
    const [before, after] = [gatewayOf(change.before), gatewayOf(change.after)];
    if (before && before.network_id !== after?.network_id) await checkNoServices(tx, viewer, change.routerId);
    else await followGateway(tx, change.routerId, change.after);
  }

  /** Only an administrator can change the mode. */
  override async afterModeChanged(tx: Transaction, id: string, before: RouterMode, after: RouterMode): Promise<void> {
    if (before.distributed !== after.distributed) await checkNoServices(tx, EVERYTHING, id);
  }
}

@Injectable()
export class VpnGatewayPortHooks extends RouterHooks {
  override async afterPortChanged(tx: Transaction, _viewer: Viewer, routerId: string): Promise<void> {
    await followGateway(tx, routerId, await routerPortsOf(tx, routerId));
  }
}
