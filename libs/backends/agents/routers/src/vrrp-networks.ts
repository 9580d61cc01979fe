import { NetworkLifecycle, SubnetLifecycle } from '@deuteron/core/ml2';
import {
  Locks,
  NetworkRow,
  PortRow,
  RouterExtrasRow,
  SubnetRow,
  VridRow,
  VrrpNetworkRow,
  AUTO_DELETED_OWNERS,
} from '@deuteron/model';
import type { Lock, Transaction } from '@deuteron/platform/database';
import { apiError, EVERYTHING } from '@deuteron/platform/rest';
import { allNamed, Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { HostedRouter } from './modes.js';
import { VrrpOptions } from './options.js';

const HIGHEST_VRID = 254;

const NoVRIDAvailable = apiError(
  409,
  'NoVRIDAvailable',
  (project: string) =>
    `Project ${project} has ${HIGHEST_VRID} highly available routers, which is all that VRRP allows.`,
);

const DuplicatedHANetwork = apiError(
  409,
  'DuplicatedHANetwork',
  (project: string, network: string) => `Project ${project} already has the HA network ${network}.`,
);

/** A named lock is never deleted, so projects share these. */
function lockOf(projectId: string): Lock {
  return Locks.named(`vrrp ${projectId.slice(0, 3)}`);
}

/** The writer of each project's hidden network for VRRP, and of its routers' VRIDs on that network. */
@Injectable()
export class VrrpNetworks {
  readonly #options: VrrpOptions;

  constructor(
    private readonly networks: NetworkLifecycle,
    private readonly subnets: SubnetLifecycle,
    config: Config,
  ) {
    this.#options = config.get(VrrpOptions);
  }

  /** Makes a network that a user has created the project's. */
  async adopt(tx: Transaction, project_id: string, network_id: string): Promise<void> {
    const present = await this.#lock(tx, project_id);
    if (present) throw new DuplicatedHANetwork(project_id, present.network_id);
    await tx.insert(VrrpNetworkRow, [{ project_id, network_id }]);
  }

  /** Makes what is missing of the network, its subnet and the locked router's VRID. Resolves to the network's id. */
  async join(tx: Transaction, { id: router_id, project_id }: HostedRouter): Promise<string> {
    const network_id = (await this.#lock(tx, project_id))?.network_id ?? (await this.#create(tx, project_id));
    const { subnet, extras, vrids } = await allNamed({
      subnet: tx.findOne(SubnetRow, { network_id }),
      extras: tx.findOne(RouterExtrasRow, { router_id }),
      vrids: tx.find(VridRow, { network_id }),
    });
    if (!subnet) await this.#createSubnet(tx, project_id, network_id);
    const taken = new Set(vrids.map(({ vr_id }) => vr_id));
    const own = extras?.ha_vr_id ?? 0;
    if (own !== 0 && taken.has(own)) return network_id;
    let vr_id = own || 1;
    while (taken.has(vr_id)) vr_id += 1;
    if (vr_id > HIGHEST_VRID) throw new NoVRIDAvailable(project_id);
    await Promise.all([
      tx.insert(VridRow, [{ network_id, vr_id }]),
      tx.update(RouterExtrasRow, { router_id }, { ha_vr_id: vr_id }),
    ]);
    return network_id;
  }

  /** The router's VRRP ports must be gone. The network goes with its last router, unless someone has ports on it. */
  async leave(tx: Transaction, { id: router_id, project_id, vrid }: HostedRouter): Promise<void> {
    const network_id = (await this.#lock(tx, project_id))?.network_id;
    await tx.update(RouterExtrasRow, { router_id }, { ha_vr_id: null });
    if (network_id === undefined) return;
    await tx.delete(VridRow, { network_id, vr_id: vrid });
    if (await tx.findOne(VridRow, { network_id })) return;
    const ports = await tx.lock(Locks.revise(NetworkRow, [network_id]), () => tx.find(PortRow, { network_id }));
    if (ports.every(({ device_owner }) => AUTO_DELETED_OWNERS.includes(device_owner)))
      await this.networks.delete(tx, EVERYTHING, network_id);
  }

  #lock(tx: Transaction, project_id: string): Promise<VrrpNetworkRow | undefined> {
    return tx.lock(lockOf(project_id), () => tx.findOne(VrrpNetworkRow, { project_id }));
  }

  /** It has no project, which hides it and keeps it out of every quota. */
  async #create(tx: Transaction, project_id: string): Promise<string> {
    const { l3_ha_network_type: type, l3_ha_network_physical_name: physicalNetwork } = this.#options;
    const network_id = await this.networks.create(tx, {
      project_id: '',
      name: `HA network project ${project_id}`,
      ...(type !== '' && { 'provider:network_type': type }),
      ...(physicalNetwork !== '' && { 'provider:physical_network': physicalNetwork }),
    });
    await tx.insert(VrrpNetworkRow, [{ project_id, network_id }]);
    return network_id;
  }

  async #createSubnet(tx: Transaction, projectId: string, network_id: string): Promise<void> {
    await this.subnets.create(tx, EVERYTHING, [
      {
        project_id: '',
        network_id,
        name: `HA subnet project ${projectId}`,
        ip_version: 4,
        cidr: this.#options.l3_ha_net_cidr,
        enable_dhcp: false,
        gateway_ip: null,
      },
    ]);
  }
}
