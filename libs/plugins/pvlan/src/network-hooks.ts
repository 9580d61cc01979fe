import { NetworkHooks, type Network, type NetworkPatch, type NewNetwork } from '@deuteron/core/networks';
import { culprits } from '@deuteron/core/resources';
import {
  isNetworkDevice,
  Locks,
  NetworkPvlanRow,
  NetworkRow,
  PortPvlanRow,
  recordChange,
  selectFrom,
  storedPortSecurity,
} from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import type { Viewer } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { recordLeaving } from './communities.js';
import { NetworkSecurityRequired, PortSecurityRequired } from './errors.js';

function portsOf(tx: Transaction, network_id: string) {
  return tx.rows(
    selectFrom('ports')
      .leftJoin('portsecuritybindings as security', 'port_id', 'id')
      .select(['id', 'project_id', 'device_owner', storedPortSecurity('security').as('secured')])
      .where('network_id', '=', network_id),
  );
}

/** While the plugin is off, no request has `pvlan` and no network shows it, so these do nothing. */
@Injectable()
export class PvlanNetworkHooks extends NetworkHooks {
  override async afterCreate(tx: Transaction, _: Viewer, network: NewNetwork & { id: string }): Promise<void> {
    if (!network.pvlan) return;
    if (network.port_security_enabled === false) throw new NetworkSecurityRequired();
    const network_id = network.id;
    // A backend may have given the network ports already, such as OVN's metadata port.
    const ports = await portsOf(tx, network_id);
    await this.#turnOn(tx, network_id, ports);
  }

  override async afterUpdate(tx: Transaction, viewer: Viewer, network: Network, patch: NetworkPatch): Promise<void> {
    const { id: network_id } = network;
    const { pvlan = network.pvlan, port_security_enabled = network.port_security_enabled } = patch;
    const asked = patch.pvlan !== undefined || patch.port_security_enabled !== undefined;
    if (asked && pvlan && !port_security_enabled) throw new NetworkSecurityRequired();
    if (pvlan === network.pvlan) return;

    const ports = await tx.lock(Locks.noNewReferences(NetworkRow, network_id), () => portsOf(tx, network_id));
    const ids = ports.map(({ id }) => id);
    recordChange(tx, 'port', ids);
    await recordLeaving(tx, ids);
    await tx.delete(PortPvlanRow, { port_id: ids });
    if (!pvlan) {
      await tx.delete(NetworkPvlanRow, { network_id });
      return;
    }
    const open = ports.filter(({ secured, device_owner }) => !secured && !isNetworkDevice(device_owner));
    if (open.length > 0) throw new PortSecurityRequired(culprits(viewer, 'port', open));
    await this.#turnOn(tx, network_id, ports);
  }

  async #turnOn(tx: Transaction, network_id: string, ports: readonly { id: string }[]): Promise<void> {
    await Promise.all([
      tx.upsert(NetworkPvlanRow, [{ network_id, pvlan: true }]),
      tx.insert(
        PortPvlanRow,
        ports.map(({ id }) => ({ port_id: id, pvlan_type: 'promiscuous' as const, pvlan_community: null })),
      ),
    ]);
  }
}
