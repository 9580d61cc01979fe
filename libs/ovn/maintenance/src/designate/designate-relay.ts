import { DESIGNATE, ElectedRelay, ExternalDnsOptions, relayTopic, type RecordChange } from '@deuteron/bus';
import { Database, type OutboxEntry } from '@deuteron/platform/database';
import { defineService, ServiceSession } from '@deuteron/platform/identity';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Config, StartupError, withRequestId } from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { DesignateOptions } from './options.js';
import { Publisher } from './publisher.js';

const DESIGNATE_SERVICE = defineService({ name: 'Designate', section: 'designate', type: 'dns' });

/** Empties Designate's part of the outbox, one change at a time, since a name may pass from one port to another. */
@Injectable()
export class DesignateRelay implements OnApplicationShutdown {
  readonly #session?: ServiceSession;
  readonly #relay?: ElectedRelay<RecordChange>;
  /** Rows of a batch that an outage cut short. Repeating them would take names away and back. */
  readonly #delivered = new Set<number>();

  constructor(config: Config, db: Database) {
    if (config.get(ExternalDnsOptions).external_dns_driver === '') return;
    const options = config.get(DesignateOptions);
    this.#session = new ServiceSession(config, DESIGNATE_SERVICE, options.url.replace(/\/v2\/?$/, '') || undefined);
    if (!this.#session.configured)
      throw new StartupError('external_dns_driver is designate, so [designate] needs auth_type and credentials');
    const publisher = new Publisher(this.#session, options);
    this.#relay = new ElectedRelay(db, DESIGNATE, (entries) => this.#deliver(publisher, entries));
  }

  lead(term: AbortSignal): void {
    this.#relay?.lead(term);
  }

  wake(): void {
    this.#relay?.wake();
  }

  async close(): Promise<void> {
    await this.#relay?.close();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.#session?.close();
  }

  async #deliver(publisher: Publisher, entries: OutboxEntry<RecordChange>[]): Promise<void> {
    for (const { id, items, requestId } of entries.filter((entry) => !this.#delivered.has(entry.id))) {
      for (const change of items) {
        if (!(await this.#relay?.isStillReader())) throw new Error('this copy is no longer the active one');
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

  @RpcMethod('wake')
  wake(): void {
    this.relay.wake();
  }
}
