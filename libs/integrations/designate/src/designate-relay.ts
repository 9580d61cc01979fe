import { DESIGNATE, ExternalDnsOptions, relayTopic, type RecordChange } from '@deuteron/bus';
import { Database, Leases, OutboxRelay, type OutboxEntry } from '@deuteron/platform/database';
import { defineService, ServiceSession } from '@deuteron/platform/identity';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Config, StartupError, withRequestId } from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { DesignateOptions } from './options.js';
import { Publisher } from './publisher.js';

const DESIGNATE_SERVICE = defineService({ name: 'Designate', section: 'designate', type: 'dns' });

/** Empties Designate's part of the outbox, one change at a time, since a name may pass from one port to another. */
@Injectable()
export class DesignateRelay implements OnApplicationBootstrap, OnApplicationShutdown {
  readonly #session?: ServiceSession;
  readonly #relay?: OutboxRelay<RecordChange>;
  /** Rows of a batch that an outage cut short. Repeating them would take names away and back. */
  readonly #delivered = new Set<number>();

  constructor(
    config: Config,
    db: Database,
    private readonly leases: Leases,
  ) {
    if (config.get(ExternalDnsOptions).external_dns_driver === '') return;
    const options = config.get(DesignateOptions);
    this.#session = new ServiceSession(config, DESIGNATE_SERVICE, options.url.replace(/\/v2\/?$/, '') || undefined);
    if (!this.#session.configured)
      throw new StartupError('external_dns_driver is designate, so [designate] needs auth_type and credentials');
    const publisher = new Publisher(this.#session, options);
    this.#relay = new OutboxRelay(db, DESIGNATE, (entries, stopping) => this.#deliver(publisher, entries, stopping));
  }

  onApplicationBootstrap(): void {
    if (this.#relay) this.leases.runWhileHeld(DESIGNATE.name, this.#relay);
  }

  wake(): void {
    this.#relay?.wake();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.#session?.close();
  }

  async #deliver(publisher: Publisher, entries: OutboxEntry<RecordChange>[], stopping: AbortSignal): Promise<void> {
    for (const { id, items, requestId } of entries.filter((entry) => !this.#delivered.has(entry.id))) {
      for (const change of items) {
        stopping.throwIfAborted();
        await withRequestId(requestId ?? undefined, () => publisher.apply(change));
      }
      this.#delivered.add(id);
    }
    this.#delivered.clear();
  }
}

@RpcController({ ...relayTopic(DESIGNATE), fanout: true })
export class DesignateController {
  constructor(private readonly relay: DesignateRelay) {}

  @RpcMethod(relayTopic(DESIGNATE), 'wake')
  wake(): void {
    this.relay.wake();
  }
}
