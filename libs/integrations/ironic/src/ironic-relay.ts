import { IRONIC, relayTopic, type IronicEvent } from '@deuteron/bus';
import { Database, Leases, Relay } from '@deuteron/platform/database';
import { defineService, isOutage, ServiceSession } from '@deuteron/platform/identity';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Config, createLogger, StartupError, Unavailable } from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';

const log = createLogger('ironic');
const IRONIC_SERVICE = defineService({ name: 'Ironic', section: 'ironic', type: 'baremetal', relayed: true });

/** The first version that takes events. */
const HEADERS = { 'x-openstack-ironic-api-version': '1.54' };

const describe = ({ event, port_id }: IronicEvent) => `${event} for port ${port_id}`;

/** Resolves once Ironic has the event or has called it invalid, which no retry would change. */
async function send(ironic: ServiceSession, event: IronicEvent): Promise<void> {
  // Ironic reads a path that has no version as v1, so this suits a catalog's URL with or without one.
  const { status, body } = await ironic.request('POST', '/events', { body: { events: [event] }, headers: HEADERS });
  if (status === 400) log.warn({ port: event.port_id, answer: body }, `Ironic did not take ${describe(event)}`);
  else if (status === 403)
    throw new Unavailable(
      'Ironic',
      'it forbids the user in [ironic] to send events; see its baremetal:events:post rule',
    );
  else if (status >= 300) throw new Unavailable('Ironic', `it answered ${status}; check its endpoint and [ironic]`);
}

/** Empties Ironic's part of the outbox, in order for each port. */
@Injectable()
export class IronicRelay implements OnApplicationBootstrap, OnApplicationShutdown {
  readonly #session: ServiceSession;
  readonly #relay: Relay<IronicEvent>;

  constructor(
    config: Config,
    db: Database,
    private readonly leases: Leases,
  ) {
    this.#session = new ServiceSession(config, IRONIC_SERVICE);
    if (!this.#session.configured)
      throw new StartupError('[ironic] enable_notifications is on, so that section needs auth_type and credentials');
    this.#relay = new Relay(db, IRONIC, {
      keysOf: ({ port_id }) => [port_id],
      describe,
      concurrency: 4,
      // Ironic refuses a whole request for the sake of one invalid event.
      keysPerCall: 1,
      itemsPerKey: 1,
      deliver: async (pending) => {
        for (const { item } of pending) await send(this.#session, item);
      },
      isOutage,
    });
  }

  onApplicationBootstrap(): void {
    this.leases.runWhileHeld(IRONIC.name, this.#relay);
  }

  wake(): void {
    this.#relay.wake();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.#session.close();
  }
}

@RpcController({ ...relayTopic(IRONIC), fanout: true })
export class IronicController {
  constructor(private readonly relay: IronicRelay) {}

  @RpcMethod(relayTopic(IRONIC), 'wake')
  wake(): void {
    this.relay.wake();
  }
}
