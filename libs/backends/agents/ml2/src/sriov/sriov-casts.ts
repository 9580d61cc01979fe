import { SriovVif } from '@deuteron/backends/agents/drivers';
import type { Port } from '@deuteron/core/ports';
import { MechanismOptions, SRIOV_DRIVER } from '@deuteron/model';
import { defineTopic, RpcClient } from '@deuteron/platform/messaging';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { AgentNotifier, type Changes } from '../changes.js';
import { Provisioning } from '../provisioning.js';

const PORTS = defineTopic<{ port_update(args: { port: Port }): void }>({
  topic: 'q-agent-notifier-port-update',
  version: '1.0',
  fanout: true,
});

/** An agent that hears of a port asks for the device's details again, and reports it up or down. */
@Injectable()
export class SriovCasts extends AgentNotifier {
  readonly #enabled: boolean;

  constructor(
    private readonly rpc: RpcClient,
    private readonly provisioning: Provisioning,
    config: Config,
  ) {
    super();
    this.#enabled = config.get(MechanismOptions).mechanism_drivers.includes(SRIOV_DRIVER);
  }

  async notify(changes: Changes): Promise<void> {
    if (!this.#enabled) return;
    for (const port of await changes.ports()) {
      if (port['binding:vif_type'] === SriovVif.function) await this.rpc.cast(PORTS, 'port_update', { port });
      if (port['binding:vif_type'] === SriovVif.card) await this.#standInForAgent(port);
    }
  }

  /** Nobody reports on a card that a guest has whole, so it counts as plugged while it is bound and enabled. */
  #standInForAgent({ id, admin_state_up, 'binding:host_id': host }: Port): Promise<void> {
    return admin_state_up ? this.provisioning.plugged(id, host) : this.provisioning.unplugged(id, host);
  }
}
