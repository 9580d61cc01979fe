import { DESIGNATE, ExternalDnsOptions, relayTopic, type RecordChange } from '@deuteron/bus';
import { Database, Leases, Relay, type Peer } from '@deuteron/platform/database';
import { defineService, isOutage, ServiceSession } from '@deuteron/platform/identity';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Config, StartupError, withRequestId } from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { DesignateOptions } from './options.js';
import { NotPublished, Publisher } from './publisher.js';

const DESIGNATE_SERVICE = defineService({ name: 'Designate', section: 'designate', type: 'dns', relayed: true });

const nameKey = ({ fqdn }: RecordChange) => fqdn.toLowerCase();
const holderKey = (change: RecordChange) => (change.holder ? `${change.holder} ${nameKey(change)}` : nameKey(change));

/** A name or an address may pass from one port to another, so changes that share either go in order. */
function peerOf(publisher: Publisher): Peer<RecordChange> {
  return {
    keysOf: (change) => [nameKey(change), holderKey(change), ...change.before, ...change.after],
    projectOf: ({ project_id }) => project_id,
    describe: ({ fqdn, holder, project_id, after }) =>
      `the ${after.length > 0 ? 'records' : 'removal'} of ${fqdn} for ${holder ?? `project ${project_id}`}`,
    concurrency: 4,
    keysPerCall: 1,
    itemsPerKey: 1,
    deliver: async (pending) => {
      for (const { item, requestId } of pending) await withRequestId(requestId, () => publisher.apply(item));
    },
    isOutage,
    // Anyone can ask for any name, so a refusal must not keep the name's rightful holder waiting.
    postpone: (change, error) => {
      if (!(error instanceof NotPublished)) return undefined;
      const before = change.before.filter((address) => change.after.includes(address));
      return { item: { ...change, before }, replacedBy: holderKey(change) };
    },
  };
}

/** Empties Designate's part of the outbox. */
@Injectable()
export class DesignateRelay implements OnApplicationBootstrap, OnApplicationShutdown {
  readonly #session?: ServiceSession;
  readonly #relay?: Relay<RecordChange>;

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
    this.#relay = new Relay(db, DESIGNATE, peerOf(new Publisher(this.#session, options)));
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
}

@RpcController({ ...relayTopic(DESIGNATE), fanout: true })
export class DesignateController {
  constructor(private readonly relay: DesignateRelay) {}

  @RpcMethod(relayTopic(DESIGNATE), 'wake')
  wake(): void {
    this.relay.wake();
  }
}
