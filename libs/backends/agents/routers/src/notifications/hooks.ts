import { SubnetHooks, type Subnet, type SubnetPatch } from '@deuteron/core/addressing';
import { PortHooks, PortStorageHooks, type Decision, type Port, type PortPatch } from '@deuteron/core/ports';
import { FloatingIpRow, isBound, isNetworkDevice, RouterPortRow, tellAgents, type SubnetRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { Caller, Viewer } from '@deuteron/platform/rest';
import { FloatingIpHooks, type Association } from '@deuteron/plugins/router';
import { Injectable } from '@nestjs/common';
import { hostsOfPort, neighboursOf, notifyFloatingIpHosts } from './events.js';

function recordNeighbours(tx: Transaction, port: Port): void {
  if (!isBound(port['binding:vif_type'])) return;
  const { id: about, network_id } = port;
  tellAgents(tx, { event: 'port_neighbours', about, network_id, neighbours: neighboursOf(port) });
}

function recordSubnetChange(tx: Transaction, subnets: readonly { network_id: string }[]): Promise<void> {
  for (const { network_id } of subnets) tellAgents(tx, { event: 'network_subnets', about: network_id });
  return Promise.resolve();
}

@Injectable()
class NotifyingFloatingIpHooks extends FloatingIpHooks {
  override afterChange(tx: Transaction, associations: readonly Association[]): Promise<void> {
    return notifyFloatingIpHosts(tx, associations);
  }
}

@Injectable()
class NotifyingPortStorageHooks extends PortStorageHooks {
  override async afterUpdate(
    tx: Transaction,
    _viewer: Viewer,
    port: Port,
    { fixed_ips, allowed_address_pairs, admin_state_up }: PortPatch,
    decision?: Decision,
  ): Promise<void> {
    const readdressed = fixed_ips !== undefined || admin_state_up !== undefined;
    if (readdressed || (allowed_address_pairs ?? decision)) recordNeighbours(tx, port);
    if (decision) await this.#followFloatingIps(tx, [port.id], hostsOfPort(port));
    if (!readdressed || !isNetworkDevice(port.device_owner)) return;
    const listed = await tx.findOne(RouterPortRow, { port_id: port.id });
    if (listed) tellAgents(tx, { event: 'router_port', about: listed.router_id });
  }

  override afterRebind(tx: Transaction, ids: readonly string[], host: string): Promise<void> {
    return this.#followFloatingIps(tx, ids, [host]);
  }

  async #followFloatingIps(tx: Transaction, fixed_port_id: readonly string[], formerHosts: string[]): Promise<void> {
    await notifyFloatingIpHosts(tx, await tx.find(FloatingIpRow, { fixed_port_id }), formerHosts);
  }
}

@Injectable()
class NotifyingPortHooks extends PortHooks {
  override beforeDelete(tx: Transaction, _caller: Caller, ports: readonly Port[]): Promise<void> {
    for (const port of ports) recordNeighbours(tx, port);
    return Promise.resolve();
  }
}

/** A new `gateway_ip` or address scope is recorded with the subnet's key. */
@Injectable()
class NotifyingSubnetHooks extends SubnetHooks {
  override afterCreate(tx: Transaction, subnets: readonly SubnetRow[]): Promise<void> {
    return recordSubnetChange(tx, subnets);
  }

  /** Routers advertise the name servers of SLAAC subnets. */
  override afterUpdate(tx: Transaction, subnet: Subnet, patch: SubnetPatch): Promise<void> {
    return recordSubnetChange(tx, patch.dns_nameservers && subnet.ip_version === 6 ? [subnet] : []);
  }

  override beforeDelete(tx: Transaction, _viewer: Viewer, subnet: Subnet): Promise<void> {
    return recordSubnetChange(tx, [subnet]);
  }
}

export const NOTIFYING_HOOKS = [
  NotifyingFloatingIpHooks,
  NotifyingPortStorageHooks,
  NotifyingPortHooks,
  NotifyingSubnetHooks,
];
