import { Quotas } from '@deuteron/core/quotas';
import { ProviderAssociationRow, VpnServiceRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { Caller, Item, UpdateBody } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Flavors } from '@deuteron/plugins/flavors';
import { routerPortsOf, Routers } from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import { checkNoConnectionUses } from '../connections/users.js';
import { NoAgentAvailable, RouterIsNotExternal, StillPending, VpnServiceInUse } from '../errors.js';
import { notifyHosts } from '../hosting/agent-messages.js';
import { readServices } from '../readers.js';
import { VpnBackend } from '../vpn-backend.js';
import { VpnWriter, type Identified } from '../writer.js';
import { cidrOnRouter, getRouter, routerLock } from './router.js';
import { vpnServices, type VpnService } from './service.resource.js';

type NewService = Identified<typeof vpnServices>;

@Injectable()
export class VpnServices extends VpnWriter<typeof vpnServices> {
  readonly definition = vpnServices;
  readonly read = readServices;
  protected readonly quota = 'vpnservice';

  constructor(
    private readonly routers: Routers,
    private readonly flavors: Flavors,
    private readonly backend: VpnBackend,
    quotas: Quotas,
  ) {
    super(quotas);
  }

  override confirm(made: readonly Item[]): void {
    const waiting = made.find(({ status }) => status === 'ERROR');
    if (waiting) throw new NoAgentAvailable(String(waiting.id), String(waiting.router_id));
  }

  async update(
    tx: Transaction,
    _caller: Caller,
    { id, router_id, status }: VpnService,
    patch: UpdateBody<typeof vpnServices>,
  ): Promise<void> {
    if (status === 'PENDING_CREATE') throw new StillPending(id);
    await Promise.all([tx.update(VpnServiceRow, { id }, patch), notifyHosts(tx, this.backend, router_id)]);
  }

  async delete(tx: Transaction, caller: Caller, { id, router_id }: VpnService): Promise<void> {
    await checkNoConnectionUses(tx, caller, id, VpnServiceInUse, 'vpnservice_id');
    const { router, services } = await tx.lock(routerLock(router_id), () => ({
      router: getRouter(tx, router_id),
      services: tx.find(VpnServiceRow, { router_id }),
      deleted: Promise.all([tx.delete(VpnServiceRow, { id }), tx.delete(ProviderAssociationRow, { resource_id: id })]),
      notified: notifyHosts(tx, this.backend, router_id),
    }));
    if (services.every((service) => service.id === id)) await this.backend.lastServiceDeleted(tx, router);
  }

  /** The service starts in ERROR, and leaves it when the backend gives it an address. */
  protected async insert(tx: Transaction, caller: Caller, body: NewService): Promise<void> {
    const { id, router_id, subnet_id } = body;
    const { provider_name } = await allNamed({
      provider_name: this.flavors.providerFor(tx, 'VPN', body.flavor_id),
      visible: this.routers.get(tx, caller, router_id),
    });
    const { router, routerPorts } = await tx.lock(routerLock(router_id), () => ({
      router: getRouter(tx, router_id),
      routerPorts: routerPortsOf(tx, router_id),
    }));
    if (!routerPorts.some(({ isGateway }) => isGateway)) throw new RouterIsNotExternal(router_id);
    if (subnet_id !== null) cidrOnRouter(router_id, routerPorts, subnet_id);
    await Promise.all([
      tx.insert(VpnServiceRow, [{ ...body, status: 'ERROR' }]),
      tx.insert(ProviderAssociationRow, [{ provider_name, resource_id: id }]),
    ]);
    await this.backend.serviceCreated(tx, router);
  }
}
