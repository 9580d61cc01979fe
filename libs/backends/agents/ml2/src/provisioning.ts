import { AGENTS_BACKEND } from '@deuteron/backends/agents/drivers';
import { Dispatcher } from '@deuteron/bus';
import { Backends } from '@deuteron/core/backends';
import {
  lockPortStates,
  plugged,
  pluggedOnDestination,
  unchanged,
  unplugged,
  writeStatuses,
  type HostBinding,
  type NextStatus,
  type PortState,
} from '@deuteron/core/port-status';
import { DistributedBindings } from '@deuteron/core/ports';
import { DeviceOwner, DistributedPortBindingRow, isBound, PortBlock } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { FdbRecorder, type Reported } from './ovs/fdb-recorder.js';

export function sameHost(one: string | null | undefined, other: string): boolean {
  return one?.toLowerCase() === other.toLowerCase();
}

/** An agent that starts reports all its ports at once, and requests must not wait long for their locks. */
const PORTS_PER_TRANSACTION = 50;

const isDistributed = ({ device_owner }: PortState): boolean => device_owner === DeviceOwner.distributedInterface;

/** Handles the agents' reports on ports. It sets the status only of ports that belong to one of their drivers. */
@Injectable()
export class Provisioning {
  readonly #fdb: FdbRecorder;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly backends: Backends,
    private readonly distributed: DistributedBindings,
    config: Config,
  ) {
    this.#fdb = new FdbRecorder(config);
  }

  async plugged(portId: string, host: string): Promise<void> {
    await this.report([portId], host, 'ACTIVE');
  }

  async unplugged(portId: string, host: string): Promise<void> {
    await this.report([portId], host, 'DOWN');
  }

  /** Resolves to those of the ports that exist. `refreshTunnels` says that the agent has lost its forwarding entries. */
  async report(
    portIds: readonly string[],
    host: string,
    status: 'ACTIVE' | 'DOWN',
    refreshTunnels = false,
  ): Promise<Set<string>> {
    const found = new Set<string>();
    for (let first = 0; first < portIds.length; first += PORTS_PER_TRANSACTION) {
      await this.dispatcher.transaction(status === 'ACTIVE' ? 'plug_device' : 'unplug_device', async (tx) => {
        const ports = await lockPortStates(tx, portIds.slice(first, first + PORTS_PER_TRANSACTION));
        const reported = [
          ...(await this.#reportOrdinary(
            tx,
            ports.filter((port) => !isDistributed(port)),
            host,
            status,
          )),
          ...(await this.#reportDistributed(tx, ports.filter(isDistributed), host, status)),
        ];
        if (status === 'ACTIVE') await this.#fdb.cameUp(tx, host, reported, refreshTunnels);
        else this.#fdb.wentDown(tx, host, reported);
        for (const { id } of ports) found.add(id);
      });
    }
    return found;
  }

  leaseReady(portId: string): Promise<void> {
    return this.dispatcher.transaction('lift_dhcp_block', async (tx) => {
      const [port] = await lockPortStates(tx, [portId]);
      if (!port?.blocks.includes(PortBlock.dhcp)) return;
      const next = this.#lift(port, PortBlock.dhcp);
      await writeStatuses(tx, [{ port, next, takesTrunkDown: true }]);
      if (next.status !== port.status) await this.#fdb.cameUp(tx, port.host, [{ port, isNews: true }], false);
    });
  }

  async #reportOrdinary(tx: Transaction, ports: PortState[], host: string, status: string): Promise<Reported[]> {
    const updates = ports.map((port) => ({
      port,
      next: status === 'ACTIVE' ? this.#afterUp(port, host) : this.#afterDown(port, host),
      takesTrunkDown: true,
    }));
    await writeStatuses(tx, updates);
    return updates.map(({ port, next }) => ({
      port,
      isNews: next.status !== port.status || next.event !== undefined,
    }));
  }

  async #reportDistributed(
    tx: Transaction,
    ports: PortState[],
    host: string,
    status: 'ACTIVE' | 'DOWN',
  ): Promise<Reported[]> {
    if (ports.length === 0) return [];
    const rows = await tx.find(DistributedPortBindingRow, { port_id: ports.map(({ id }) => id), host });
    const changed = ports.filter(({ id }) =>
      rows.some((row) => row.port_id === id && isBound(row.vif_type) && row.status !== status),
    );
    await this.distributed.setStatus(tx, changed, host, status);
    return ports.map((port) => ({ port, isNews: changed.includes(port) }));
  }

  #afterUp(port: PortState, host: string): NextStatus {
    if (this.#isWiredOn(port, host)) return this.#lift(port, PortBlock.wiring);
    // The destination of a migration, whose binding is not active yet.
    const { migrating_to } = port.profile;
    const named = typeof migrating_to === 'string' && this.#isWiredOn(port, port.host) ? [migrating_to] : [];
    const bound = port.bindings.filter((binding) => this.#isWiredOn(binding, host)).map((binding) => binding.host);
    const destination = [...bound, ...named].find((each) => sameHost(each, host));
    const isNew = destination !== undefined && !sameHost(port.lastEvent?.destination, host);
    return isNew ? pluggedOnDestination(port, destination) : unchanged(port);
  }

  #afterDown(port: PortState, host: string): NextStatus {
    // The block is also for a port that is DOWN already, which a DHCP agent's report would otherwise turn ACTIVE.
    if (this.#isWiredOn(port, host))
      return { ...unplugged(port), blocks: [...new Set([...port.blocks, PortBlock.wiring])] };
    const { lastEvent } = port;
    // A migration was given up, and the next one will wait for an event of its own.
    if (lastEvent && sameHost(lastEvent.destination, host))
      return { ...unchanged(port), lastEvent: { ...lastEvent, destination: null } };
    // It was unbound or moved before its host let go of it.
    return port.status === 'DOWN' && sameHost(lastEvent?.host, host) ? unplugged(port) : unchanged(port);
  }

  #isWiredOn(binding: HostBinding, host: string): boolean {
    return sameHost(binding.host, host) && isBound(binding.vif_type) && this.backends.owns(AGENTS_BACKEND, binding);
  }

  #lift(before: PortState, entity: string): NextStatus {
    const port = { ...before, blocks: before.blocks.filter((block) => block !== entity) };
    if (port.blocks.length > 0 || !port.admin_state_up || !this.#isWiredOn(port, port.host)) return unchanged(port);
    // An agent does not report a port that was unbound under it, so a last event may be left from before.
    return plugged(port, { destination: null, again: port.status !== 'ACTIVE' });
  }
}
