import { randomUUID } from 'node:crypto';
import type { TransitDetails } from '@deuteron/bus';
import { NetworkLifecycle, SubnetLifecycle } from '@deuteron/core/ml2';
import { Networks } from '@deuteron/core/networks';
import { Ports } from '@deuteron/core/ports';
import { versionOf } from '@deuteron/ip';
import { DeviceOwner, IpAllocationRow, Locks, NetworkRow, VpnGatewayRow, VpnServiceRow } from '@deuteron/model';
import type { Session, Transaction } from '@deuteron/platform/database';
import { RemoteFailure } from '@deuteron/platform/messaging';
import { EVERYTHING } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { routerPortsOf, Routers, SERVER, type RouterRef } from '@deuteron/plugins/router';
import { RouterIsNotExternal } from '@deuteron/plugins/vpn';
import { Injectable } from '@nestjs/common';
import { alignPeerRoutes, TRANSIT } from './peer-routes.js';

/** What belongs to no project shows in no project's lists. */
const HIDDEN = { project_id: '' };

function portsOf({ gw_port_id, transit_port_id }: VpnGatewayRow): string[] {
  return [gw_port_id, transit_port_id].filter((id) => id !== null);
}

/** Neutron leaves a gateway half built when it fails on the way. */
function isComplete(gateway: VpnGatewayRow): boolean {
  return gateway.status === 'ACTIVE' && portsOf(gateway).length === 2;
}

/**
 * The place of a router's VPN services in the network. The agent's namespace has one port on the external network,
 * and one on a transit network that the router is also on. The router must be locked.
 */
@Injectable()
export class VpnGateways {
  constructor(
    private readonly networks: NetworkLifecycle,
    private readonly networkReader: Networks,
    private readonly subnets: SubnetLifecycle,
    private readonly ports: Ports,
    private readonly routers: Routers,
  ) {}

  /** Builds the gateway or moves it to the host, and gives it the services that wait for one. */
  async ensure(tx: Transaction, router: RouterRef, host: string): Promise<void> {
    const { present, service } = await allNamed({
      present: tx.findOne(VpnGatewayRow, { router_id: router.id }),
      service: tx.findOne(VpnServiceRow, { router_id: router.id }),
    });
    if (!service) return;
    if (present && isComplete(present)) {
      await this.#rebind(tx, present, host);
      await this.#giveAddresses(tx, present);
    } else {
      await this.remove(tx, router);
      await this.#giveAddresses(tx, await this.#build(tx, router, service.project_id ?? '', host));
      await alignPeerRoutes(tx, this.routers, router);
    }
  }

  async remove(tx: Transaction, router: RouterRef): Promise<void> {
    const gateway = await tx.findOne(VpnGatewayRow, { router_id: router.id });
    if (!gateway) return;
    const { id, transit_network_id } = gateway;
    await tx.delete(VpnGatewayRow, { id });
    await alignPeerRoutes(tx, this.routers, router);
    await this.ports.remove(
      tx,
      portsOf(gateway).map((portId) => ({ id: portId })),
    );
    if (transit_network_id === null) return;
    for (const routerPort of await routerPortsOf(tx, router.id))
      if (routerPort.network_id === transit_network_id)
        await this.routers.removeInterface(tx, SERVER, router, { port_id: routerPort.id });
    await tx.lock(Locks.revise(NetworkRow, [transit_network_id]));
    await this.networks.delete(tx, EVERYTHING, transit_network_id);
  }

  async details(session: Session, router_id: string): Promise<TransitDetails> {
    const gateway = await session.findOne(VpnGatewayRow, { router_id });
    if (!gateway?.gw_port_id || !gateway.transit_port_id)
      throw new RemoteFailure('VPNGatewayNotReady', `Router ${router_id} has no VPN gateway.`);
    const { gw_port, transit_port } = await allNamed({
      gw_port: this.ports.get(session, EVERYTHING, gateway.gw_port_id),
      transit_port: this.ports.get(session, EVERYTHING, gateway.transit_port_id),
    });
    const external_network = await this.networkReader.get(session, EVERYTHING, gw_port.network_id);
    return { gw_port, transit_port, external_network, transit_gateway_ip: TRANSIT.router };
  }

  async #build(tx: Transaction, router: RouterRef, project_id: string, host: string): Promise<VpnGatewayRow> {
    const outside = (await routerPortsOf(tx, router.id)).find(({ isGateway }) => isGateway);
    if (!outside) throw new RouterIsNotExternal(router.id);
    const { network_id, subnet_id } = await this.#buildTransit(tx, router, project_id);
    const [gw_port_id, transit_port_id] = [randomUUID(), randomUUID()];
    const bound = { ...HIDDEN, 'binding:host_id': host };
    await this.ports.create(tx, EVERYTHING, [
      {
        ...bound,
        id: gw_port_id,
        name: `vpn-gw-${router.id}`,
        network_id: outside.network_id,
        device_id: router.id,
        device_owner: DeviceOwner.vpnGateway,
      },
      {
        ...bound,
        id: transit_port_id,
        name: `vpn-ns-${router.id}`,
        network_id,
        fixed_ips: [{ subnet_id, ip_address: TRANSIT.namespace }],
        device_id: subnet_id,
        device_owner: DeviceOwner.vpnNamespace,
      },
    ]);
    const parts = { gw_port_id, transit_port_id, transit_network_id: network_id, transit_subnet_id: subnet_id };
    const gateway = { id: randomUUID(), project_id, router_id: router.id, status: 'ACTIVE', ...parts };
    await tx.insert(VpnGatewayRow, [gateway]);
    return gateway;
  }

  async #buildTransit(
    tx: Transaction,
    router: RouterRef,
    project_id: string,
  ): Promise<{ network_id: string; subnet_id: string }> {
    const network_id = await this.networks.create(tx, { ...HIDDEN, name: `vpn-transit-network-${router.id}` });
    const [subnet_id = ''] = await this.subnets.create(tx, EVERYTHING, [
      {
        project_id,
        network_id,
        name: `vpn-transit-subnet-${router.id}`,
        ip_version: 4,
        cidr: TRANSIT.cidr,
        gateway_ip: TRANSIT.router,
        enable_dhcp: false,
      },
    ]);
    await this.routers.addInterface(tx, SERVER, router, { subnet_id });
    return { network_id, subnet_id };
  }

  async #rebind(tx: Transaction, gateway: VpnGatewayRow, host: string): Promise<void> {
    const ports = await this.ports.read(tx, { viewer: EVERYTHING, filters: { id: portsOf(gateway) } });
    for (const { id } of ports.filter((port) => port['binding:host_id'] !== host))
      await this.ports.update(tx, EVERYTHING, await this.ports.lockAndGet(tx, EVERYTHING, id), {
        'binding:host_id': host,
      });
  }

  /** A service without an address has been in ERROR for want of a gateway. */
  async #giveAddresses(tx: Transaction, { router_id, gw_port_id }: VpnGatewayRow): Promise<void> {
    const addresses = (await tx.find(IpAllocationRow, { port_id: gw_port_id ?? [] })).map(
      ({ ip_address }) => ip_address,
    );
    const first = (version: number): string | null => addresses.find((each) => versionOf(each) === version) ?? null;
    // The statements are sent in this order: the first finds services by the addresses that the second sets.
    await Promise.all([
      tx.update(
        VpnServiceRow,
        { router_id, external_v4_ip: null, external_v6_ip: null, status: 'ERROR' },
        { status: 'PENDING_CREATE' },
      ),
      tx.update(VpnServiceRow, { router_id }, { external_v4_ip: first(4), external_v6_ip: first(6) }),
    ]);
  }
}
