import { SriovVif } from '@deuteron/backends/agents/drivers';
import type { Port } from '@deuteron/core/ports';
import { MechanismOptions, SRIOV_DRIVER } from '@deuteron/model';
import { Database } from '@deuteron/platform/database';
import { defineTopic, RpcClient } from '@deuteron/platform/messaging';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { AgentNotifier, type Changes } from '../changes.js';
import { Provisioning } from '../provisioning.js';
import { POLICY, policyObjects } from './qos-objects.js';

const PORTS = defineTopic<{ port_update(args: { port: Port }): void }>({
  topic: 'q-agent-notifier-port-update',
  version: '1.0',
  fanout: true,
});
const NETWORKS = defineTopic<{ network_update(args: { network: { id: string } }): void }>({
  topic: 'q-agent-notifier-network-update',
  version: '1.4',
  fanout: true,
});
const POLICIES = defineTopic<{ push(args: { resource_list: object[]; event_type: 'updated' }): void }>({
  topic: `neutron-vo-${POLICY.name}-${POLICY.version}`,
  version: '1.1',
  fanout: true,
});

/** An agent that hears of a port or of its network asks for the device's details again, and reports it up or down. */
@Injectable()
export class SriovCasts extends AgentNotifier {
  readonly #enabled: boolean;

  constructor(
    private readonly db: Database,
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
    for (const id of changes.idsOf('network_qos')) await this.rpc.cast(NETWORKS, 'network_update', { network: { id } });
    const policies = changes.idsOf('qos_policy');
    if (policies.length === 0) return;
    const resource_list = await this.db.snapshot((session) => policyObjects(session, policies));
    if (resource_list.length > 0) await this.rpc.cast(POLICIES, 'push', { resource_list, event_type: 'updated' });
  }

  /** Nobody reports on a card that a guest has whole, so it counts as plugged while it is bound and enabled. */
  #standInForAgent({ id, admin_state_up, 'binding:host_id': host }: Port): Promise<void> {
    return admin_state_up ? this.provisioning.plugged(id, host) : this.provisioning.unplugged(id, host);
  }
}
