import { Dispatcher } from '@deuteron/bus';
import { DistributedBindings, Ports } from '@deuteron/core/ports';
import { BINDING_FAILED, Locks, PortBindingRow, PortRow, selectFrom } from '@deuteron/model';
import { Database } from '@deuteron/platform/database';
import { ApiError, byIds, EVERYTHING } from '@deuteron/platform/rest';
import { createLogger } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { AgentNotifier, type Changes } from './changes.js';

const log = createLogger('binding');

/** Tries again the bindings that failed on a host, when its agent starts or comes back. */
@Injectable()
export class Rebinding extends AgentNotifier {
  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly ports: Ports,
    private readonly distributed: DistributedBindings,
  ) {
    super();
  }

  async notify(changes: Changes): Promise<void> {
    for (const host of new Set(changes.events('l2_agent_ready').map(({ about }) => about))) {
      const failed = await this.db.autocommit((session) =>
        session.find(PortBindingRow, { host, vif_type: BINDING_FAILED, status: 'ACTIVE' }),
      );
      for (const { port_id } of failed) await this.#rebind(port_id);
      await this.#rebindDistributed(host);
    }
  }

  async #rebind(id: string): Promise<void> {
    try {
      await this.dispatcher.transaction('rebind_port', async (tx) => {
        const [port] = await tx.lock(Locks.exclusive(PortRow, [id]), () =>
          this.ports.read(tx, byIds(EVERYTHING, [id])),
        );
        if (port?.['binding:vif_type'] === BINDING_FAILED) await this.ports.update(tx, EVERYTHING, port, {});
      });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      log.warn(`Port ${id} stays unbound: ${error.message}`);
    }
  }

  #rebindDistributed(host: string): Promise<void> {
    return this.dispatcher.transaction('rebind_distributed_ports', async (tx) => {
      const ports = await tx.rows(
        selectFrom('ml2_distributed_port_bindings as binding')
          .innerJoin('ports', 'ports.id', 'binding.port_id')
          .select(['ports.id', 'ports.network_id', 'ports.device_id'])
          .where('binding.host', '=', host)
          .where('binding.vif_type', '=', BINDING_FAILED),
      );
      await this.distributed.ensure(tx, ports, host);
    });
  }
}
