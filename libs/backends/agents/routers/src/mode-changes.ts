import { Hooks } from '@deuteron/core/extensions';
import { DistributedBindings, Ports } from '@deuteron/core/ports';
import { ProviderAssociationRow, RouterPortRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { BadRequest, EVERYTHING, InvalidInput } from '@deuteron/platform/rest';
import { Flavors } from '@deuteron/plugins/flavors';
import { allPortsOf, isInterface, RouterStorageHooks } from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import { interfaceOwnerOf, providerOf, type HostedRouter } from './modes.js';
import { RouterBindings } from './router-bindings.js';
import { VrrpNetworks } from './vrrp-networks.js';

function checkMayChange(before: HostedRouter, after: HostedRouter): void {
  const attribute = before.distributed === after.distributed ? 'ha' : 'distributed';
  if (before.flavor_id !== null)
    throw new InvalidInput(`Invalid input for ${attribute}: the flavor of router ${before.id} decides it.`);
  if (after.enabled || (attribute === 'distributed' && before.enabled))
    throw new BadRequest(
      `Router ${before.id} is enabled: set its admin_state_up to false before changing ${attribute}.`,
    );
}

/** Changes a router between the single-node, VRRP and distributed modes. */
@Injectable()
export class ModeChanges {
  constructor(
    private readonly ports: Ports,
    private readonly distributed: DistributedBindings,
    private readonly bindings: RouterBindings,
    private readonly vrrpNetworks: VrrpNetworks,
    private readonly flavors: Flavors,
    private readonly hooks: Hooks,
  ) {}

  /** Follows a write that may have changed the mode. If it has, the router is left without hosts. */
  async follow(tx: Transaction, before: HostedRouter, after: HostedRouter): Promise<void> {
    if (before.ha === after.ha && before.distributed === after.distributed) return;
    checkMayChange(before, after);
    await this.hooks.inTurn(RouterStorageHooks, (hooks) => hooks.afterModeChanged?.(tx, after.id, before, after));
    await this.bindings.set(tx, after, []);
    if (after.ha) await this.vrrpNetworks.join(tx, after);
    else if (before.ha) await this.vrrpNetworks.leave(tx, before);
    await this.#resetPorts(tx, after);
    const resource_id = after.id;
    const provider_name = this.flavors.providerName('L3_ROUTER_NAT', providerOf(after).driver);
    await tx.replace(ProviderAssociationRow, { resource_id }, [{ resource_id, provider_name }]);
  }

  /** The router's next hosts bind the ports again. */
  async #resetPorts(tx: Transaction, router: HostedRouter): Promise<void> {
    const owner = interfaceOwnerOf(router);
    const routerPorts = await allPortsOf(tx, router.id);
    const port_id = routerPorts.filter(isInterface).map(({ id }) => id);
    await Promise.all([
      tx.update(RouterPortRow, { port_id }, { port_type: owner }),
      this.distributed.remove(tx, port_id),
    ]);
    for (const { id } of routerPorts) {
      const port = await this.ports.lockAndGet(tx, EVERYTHING, id);
      const device_owner = port_id.includes(id) ? owner : port.device_owner;
      await this.ports.update(tx, EVERYTHING, port, { device_owner, 'binding:host_id': '' });
    }
  }
}
