import { NetworkHooks, type NewNetwork } from '@deuteron/core/networks';
import { PortHooks, ServicePortInUse, type Port, type PortPatch } from '@deuteron/core/ports';
import { versionOf } from '@deuteron/ip';
import { IpAllocationRow, ROUTER_AUXILIARY_OWNERS, ROUTER_INTERFACE_OWNERS, RouterPortRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { apiError, type Caller, type Viewer } from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { AgentRouterBackend } from './router-backend.js';
import { VrrpNetworks } from './vrrp-networks.js';

const IPAddressChangeNotAllowed = apiError(
  400,
  'IPAddressChangeNotAllowed',
  (port: string, router: string) =>
    `The IPv4 address of port ${port} cannot change while router ${router} has it: remove the interface and add it again.`,
);

const INSIDE_OWNERS = [...ROUTER_INTERFACE_OWNERS, ...ROUTER_AUXILIARY_OWNERS];

function ipv4Of(addresses: readonly { ip_address: string }[]): Set<string> {
  return new Set(addresses.map(({ ip_address }) => ip_address).filter((address) => versionOf(address) === 4));
}

/** What the port API may not do to the ports of a router on L3 agents. */
@Injectable()
export class AgentRouterPortHooks extends PortHooks {
  constructor(private readonly backend: AgentRouterBackend) {
    super();
  }

  override async beforeDelete(tx: Transaction, _caller: Caller, ports: readonly Port[]): Promise<void> {
    for (const { id, device_owner } of ports) {
      const listed =
        ROUTER_AUXILIARY_OWNERS.includes(device_owner) && (await tx.findOne(RouterPortRow, { port_id: id }));
      if (listed) throw new ServicePortInUse(id, device_owner, `router ${listed.router_id}`);
    }
  }

  override async afterUpdate(tx: Transaction, _caller: Caller, port: Port, patch: PortPatch): Promise<void> {
    if (patch.fixed_ips === undefined || !INSIDE_OWNERS.includes(port.device_owner)) return;
    const { listed, addresses } = await allNamed({
      listed: tx.findOne(RouterPortRow, { port_id: port.id }),
      addresses: tx.find(IpAllocationRow, { port_id: port.id }),
    });
    if (!listed) return;
    if (ipv4Of(addresses).symmetricDifference(ipv4Of(port.fixed_ips)).size > 0)
      throw new IPAddressChangeNotAllowed(port.id, listed.router_id);
    // An interface may have joined or left an IPv6 subnet, which the router's SNAT ports follow.
    await this.backend.aroundChange(tx, listed.router_id, () => Promise.resolve());
  }
}

@Injectable()
export class VrrpNetworkHooks extends NetworkHooks {
  constructor(private readonly vrrpNetworks: VrrpNetworks) {
    super();
  }

  override async afterCreate(tx: Transaction, _viewer: Viewer, network: NewNetwork & { id: string }): Promise<void> {
    if (network.ha) await this.vrrpNetworks.adopt(tx, network.project_id, network.id);
  }
}
