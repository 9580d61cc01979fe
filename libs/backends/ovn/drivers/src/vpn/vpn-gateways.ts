import { randomUUID } from 'node:crypto';
import { NetworkLifecycle, SubnetLifecycle } from '@deuteron/core/ml2';
import { Ports } from '@deuteron/core/ports';
import { versionOf } from '@deuteron/ip';
import { DeviceOwner, IpAllocationRow, Locks, NetworkRow, VpnGatewayRow, VpnServiceRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { EVERYTHING } from '@deuteron/platform/rest';
import { routerPortsOf, Routers, SERVER, type RouterRef } from '@deuteron/plugins/router';
import { alignPeerRoutes, RouterIsNotExternal, TRANSIT } from '@deuteron/plugins/vpn';
import { Injectable } from '@nestjs/common';

/** What belongs to no project shows in no project's lists. */
const HIDDEN = { project_id: '' };

function portsOf({ gw_port_id, transit_port_id }: VpnGatewayRow): string[] {
  return [gw_port_id, transit_port_id].filter((id) => id !== null);
}

/** Neutron leaves a gateway half built when it fails on the way. */
function isWhole(gateway: VpnGatewayRow): boolean {
  return gateway.status === 'ACTIVE' && portsOf(gateway).length === 2;
}

/**
 * The place of a router's VPN services in the network. The agent's namespace has one port on the external network,
 * and one on a transit network that the router is also on. The router must have been claimed.
 */
@Injectable()
export class VpnGateways {
  constructor(
    private readonly networks: NetworkLifecycle,
    private readonly subnets: SubnetLifecycle,
    private readonly ports: Ports,
    private readonly routers: Routers,
  ) {}

  /** Builds the gateway or moves it to the host, and gives it the services that wait for one. */
  async ensure(tx: Transaction, router: RouterRef, host: string): Promise<void> {
    const [present, service] = await Promise.all([
      tx.findOne(VpnGatewayRow, { router_id: router.id }),
      tx.findOne(VpnServiceRow, { router_id: router.id }),
    ]);
    if (!service) return;
    if (present && isWhole(present)) {
      await this.#rebind(tx, present, host);
      await this.#address(tx, present);
    } else {
      await this.remove(tx, router);
      await this.#address(tx, await this.#build(tx, router, service.project_id ?? '', host));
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
      await this.ports.update(tx, EVERYTHING, await this.ports.claim(tx, EVERYTHING, id), { 'binding:host_id': host });
  }

  /** A service without an address has been in ERROR for want of a gateway. */
  async #address(tx: Transaction, { router_id, gw_port_id }: VpnGatewayRow): Promise<void> {
    const addresses = (await tx.find(IpAllocationRow, { port_id: gw_port_id ?? [] })).map(
      ({ ip_address }) => ip_address,
    );
    const first = (version: number): string | null => addresses.find((each) => versionOf(each) === version) ?? null;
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
