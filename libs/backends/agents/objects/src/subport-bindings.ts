import { AgentNotifier, sameHost, type Changes } from '@deuteron/backends/agents/ml2';
import { Dispatcher } from '@deuteron/bus';
import { Backends } from '@deuteron/core/backends';
import { bindingOfPort, Ports, type Port } from '@deuteron/core/ports';
import { isBound, Locks, OVS_DRIVER, setTrunkStatus, SUBPORT_OWNER, SubportRow, TrunkRow } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { byIds, EVERYTHING } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';

/** During a migration it is the destination's agent that wires the subports. */
function hostOfSubports(parent: Port): string {
  const { migrating_to } = parent['binding:profile'];
  return typeof migrating_to === 'string' && migrating_to !== '' ? migrating_to : parent['binding:host_id'];
}

/** Binds subports where their trunk's parent is. */
@Injectable()
export class SubportBindings extends AgentNotifier {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly backends: Backends,
    private readonly ports: Ports,
  ) {
    super();
  }

  /** For an agent that is about to wire these ports, and will then report the trunk's status. */
  bind(trunkId: string, portIds: readonly string[]): Promise<Port[] | undefined> {
    return this.dispatcher.transaction('bind_subports', async (tx) => {
      const bound = await this.#bind(tx, trunkId, portIds);
      if (bound === undefined) return undefined;
      await setTrunkStatus(tx, trunkId, bound ? 'BUILD' : 'ERROR');
      return bound ? this.ports.read(tx, byIds(EVERYTHING, portIds)) : [];
    });
  }

  /** A migration that has ended, or failed, can leave the subports on the other host. */
  async notify(changes: Changes): Promise<void> {
    for (const parent of await changes.ports()) {
      const { trunk_details: trunk, status } = parent;
      if (!trunk || trunk.sub_ports.length === 0 || status !== 'ACTIVE') continue;
      if (this.backends.boundDriverOf(bindingOfPort(parent))?.name !== OVS_DRIVER) continue;
      if (hostOfSubports(parent) !== parent['binding:host_id']) continue;
      const portIds = trunk.sub_ports.map(({ port_id }) => port_id);
      await this.dispatcher.transaction('follow_trunk_parent', async (tx) => {
        if ((await this.#bind(tx, trunk.trunk_id, portIds)) === false)
          await setTrunkStatus(tx, trunk.trunk_id, 'ERROR');
      });
    }
  }

  /** Binds those of the ports that are the trunk's. Resolves to whether none failed, or to nothing if the trunk is gone. */
  async #bind(tx: Transaction, trunk_id: string, port_id: readonly string[]): Promise<boolean | undefined> {
    const { trunk, subports } = await tx.lock(Locks.exclusive(TrunkRow, [trunk_id]), () => ({
      trunk: tx.findOne(TrunkRow, { id: trunk_id }),
      subports: tx.find(SubportRow, { trunk_id, port_id }),
    }));
    if (!trunk) return undefined;
    const host = hostOfSubports(await this.ports.get(tx, EVERYTHING, trunk.port_id));
    if (host === '') return true;
    const members = byIds(
      EVERYTHING,
      subports.map((subport) => subport.port_id),
    );
    const isInPlace = (port: Port) =>
      sameHost(port['binding:host_id'], host) &&
      isBound(port['binding:vif_type']) &&
      port.device_owner === SUBPORT_OWNER;
    const misplaced = (await this.ports.read(tx, members)).filter((port) => !isInPlace(port));
    for (const { id } of misplaced) {
      const port = await this.ports.lockAndGet(tx, EVERYTHING, id);
      await this.ports.update(tx, EVERYTHING, port, { 'binding:host_id': host, device_owner: SUBPORT_OWNER });
    }
    return misplaced.length === 0 || (await this.ports.read(tx, members)).every(isInPlace);
  }
}
