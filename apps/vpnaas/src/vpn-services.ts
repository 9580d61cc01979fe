import { VpnGateways } from '@deuteron/backends/ovn/drivers';
import { Quotas } from '@deuteron/core/quotas';
import { ProviderAssociationRow, VpnServiceRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { Caller, Item, UpdateBody } from '@deuteron/platform/rest';
import { Flavors } from '@deuteron/plugins/flavors';
import { routerPortsOf, Routers } from '@deuteron/plugins/router';
import {
  bindRouter,
  checkNoConnectionUses,
  cidrOnRouter,
  claimRouter,
  NoAgentAvailable,
  readServices,
  RouterIsNotExternal,
  StillPending,
  tellHost,
  VpnServiceInUse,
  vpnServices,
  VpnWriter,
  type Identified,
  type VpnService,
} from '@deuteron/plugins/vpn';
import { Injectable } from '@nestjs/common';
import { VpnHosting } from './vpn-hosting.js';

type NewService = Identified<typeof vpnServices>;

/** A router's first VPN service brings its agent and its gateway, and the last takes them away. */
@Injectable()
export class VpnServices extends VpnWriter<typeof vpnServices> {
  readonly definition = vpnServices;
  readonly read = readServices;
  protected readonly quota = 'vpnservice';

  constructor(
    private readonly routers: Routers,
    private readonly flavors: Flavors,
    private readonly hosting: VpnHosting,
    private readonly gateways: VpnGateways,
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
    await Promise.all([tx.update(VpnServiceRow, { id }, patch), tellHost(tx, router_id)]);
  }

  async delete(tx: Transaction, caller: Caller, { id, router_id }: VpnService): Promise<void> {
    await checkNoConnectionUses(tx, caller, id, VpnServiceInUse, 'vpnservice_id');
    const [router, , , , remaining] = await Promise.all([
      claimRouter(tx, router_id),
      tx.delete(VpnServiceRow, { id }),
      tx.delete(ProviderAssociationRow, { resource_id: id }),
      tellHost(tx, router_id),
      tx.count(VpnServiceRow, { router_id }),
    ]);
    if (remaining > 0) return;
    await this.gateways.remove(tx, router);
    await bindRouter(tx, router_id, undefined);
  }

  /** The service starts in ERROR, and leaves it when the gateway gives it an address. */
  protected async insert(tx: Transaction, caller: Caller, body: NewService): Promise<void> {
    const { id, router_id, subnet_id } = body;
    const [provider_name] = await Promise.all([
      this.flavors.providerFor(tx, 'VPN', body.flavor_id),
      this.routers.get(tx, caller, router_id),
    ]);
    const [router, routerPorts] = await Promise.all([claimRouter(tx, router_id), routerPortsOf(tx, router_id)]);
    if (!routerPorts.some(({ isGateway }) => isGateway)) throw new RouterIsNotExternal(router_id);
    if (subnet_id !== null) cidrOnRouter(router_id, routerPorts, subnet_id);
    await Promise.all([
      tx.insert(VpnServiceRow, [{ ...body, status: 'ERROR' }]),
      tx.insert(ProviderAssociationRow, [{ provider_name, resource_id: id }]),
    ]);
    await this.hosting.place(tx, router);
  }
}
