import { Subnets } from '@deuteron/core/addressing';
import { Hooks } from '@deuteron/core/extensions';
import {
  NetworkHooks,
  NetworkInUse,
  Networks,
  type Network,
  type NetworkPatch,
  type NewNetwork,
} from '@deuteron/core/networks';
import { Ports } from '@deuteron/core/ports';
import { culprits } from '@deuteron/core/resources';
import { SecurityGroups } from '@deuteron/core/security-groups';
import { AUTO_DELETED_OWNERS, PortRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { EVERYTHING, Features, type Viewer } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';

/** A network together with what comes and goes with it. */
@Injectable()
export class NetworkLifecycle {
  constructor(
    private readonly networks: Networks,
    private readonly subnets: Subnets,
    private readonly ports: Ports,
    private readonly groups: SecurityGroups,

    private readonly features: Features,
    private readonly hooks: Hooks,
  ) {}

  async create(tx: Transaction, network: NewNetwork, viewer = EVERYTHING): Promise<string> {
    const { project_id } = network;
    // Nova expects a project that has a network to have its default group.
    if (project_id !== '' && this.features.has('security-group')) await this.groups.defaultOf(tx, project_id);
    const network_id = await this.networks.create(tx, network);
    await this.hooks.inTurn(NetworkHooks, (hooks) => hooks.afterCreate?.(tx, viewer, { ...network, id: network_id }));
    return network_id;
  }

  async update(tx: Transaction, viewer: Viewer, network: Network, patch: NetworkPatch): Promise<void> {
    await this.networks.update(tx, network, patch);
    await this.hooks.inTurn(NetworkHooks, (hooks) => hooks.afterUpdate?.(tx, viewer, network, patch));
  }

  async delete(tx: Transaction, viewer: Viewer, network_id: string): Promise<void> {
    await this.hooks.together(NetworkHooks, (hooks) => hooks.beforeDelete?.(tx, viewer, network_id));
    const ports = await tx.find(PortRow, { network_id });
    const inTheWay = ports.filter(({ device_owner }) => !AUTO_DELETED_OWNERS.includes(device_owner));
    if (inTheWay.length > 0) throw new NetworkInUse(network_id, culprits(viewer, 'port', inTheWay));
    await this.ports.remove(tx, ports);
    await this.subnets.removeAllOf(tx, network_id);
    await this.networks.remove(tx, network_id);
  }
}
