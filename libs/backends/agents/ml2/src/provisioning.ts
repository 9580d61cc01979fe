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
import { isBound, PortBlock } from '@deuteron/model';
import { Injectable } from '@nestjs/common';

export function sameHost(one: string | undefined, other: string): boolean {
  return one?.toLowerCase() === other.toLowerCase();
}

/** Handles the agents' reports on ports. It sets the status only of ports that belong to one of their drivers. */
@Injectable()
export class Provisioning {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly backends: Backends,
  ) {}

  plugged(portId: string, host: string): Promise<void> {
    return this.#change('plug_device', portId, (port) => {
      if (this.#isWiredOn(port, host)) return this.#lift(port, PortBlock.wiring);
      // The destination of a migration, whose binding is not active yet.
      const destination = port.bindings.find((binding) => this.#isWiredOn(binding, host));
      return destination && pluggedOnDestination(port, destination.host);
    });
  }

  unplugged(portId: string, host: string): Promise<void> {
    return this.#change('unplug_device', portId, (port) => {
      if (!this.#isWiredOn(port, host)) return undefined;
      // Also for a port that is DOWN already, which a DHCP agent's report would otherwise turn ACTIVE.
      return { ...unplugged(port), blocks: [...new Set([...port.blocks, PortBlock.wiring])] };
    });
  }

  leaseReady(portId: string): Promise<void> {
    return this.#change('lift_dhcp_block', portId, (port) =>
      port.blocks.includes(PortBlock.dhcp) ? this.#lift(port, PortBlock.dhcp) : undefined,
    );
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

  #change(name: string, portId: string, decide: (port: PortState) => NextStatus | undefined): Promise<void> {
    return this.dispatcher.transaction(name, async (tx) => {
      const [port] = await lockPortStates(tx, [portId]);
      const next = port && decide(port);
      if (next) await writeStatuses(tx, [{ port, next, takesTrunkDown: true }]);
    });
  }
}
