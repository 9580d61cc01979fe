import { NOVA, type NovaEvent } from '@deuteron/bus';
import { Database, Leases, Relay, type Peer } from '@deuteron/platform/database';
import { defineService, isOutage, ServiceSession } from '@deuteron/platform/identity';
import { BoolOption, Config, createLogger, Section } from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { sendEvents } from './nova-events.js';
import { PlugTimer } from './plug-timer.js';

const log = createLogger('nova');
const NOVA_SERVICE = defineService({ name: 'Nova', section: 'nova', type: 'compute', relayed: true });

/** Nova fails or hangs on a whole request for the sake of one server, so no two servers share one. */
export const NOVA_PEER: Omit<Peer<NovaEvent>, 'deliver'> = {
  keysOf: ({ server_uuid }) => [server_uuid],
  describe: ({ name, server_uuid, tag }) => `${name} for port ${tag} of server ${server_uuid}`,
  concurrency: 8,
  // Enough to go on at that pace while every call hangs for the default timeout, as those for a cell that is down may.
  mostCalls: 128,
  keysPerCall: 1,
  // Well inside the 112 KiB that Nova accepts in a request by default.
  itemsPerKey: 200,
  isOutage,
};

@Section('DEFAULT')
export class NovaNotificationOptions {
  @BoolOption('Tell Nova when a port is plugged or unplugged. Without this, a boot waits until it times out.')
  notify_nova_on_port_status_changes = true;

  @BoolOption(
    'Tell Nova when a port or its floating IP changes, or the port is deleted, so that it refreshes its cache.',
  )
  notify_nova_on_port_data_changes = true;
}

/** Which setting keeps Nova from hearing that ports are plugged, if any does. */
export async function whyNovaIsNotTold(config: Config): Promise<'option' | 'credentials' | undefined> {
  if (!config.get(NovaNotificationOptions).notify_nova_on_port_status_changes) return 'option';
  const session = new ServiceSession(config, NOVA_SERVICE);
  await session.close();
  return session.configured ? undefined : 'credentials';
}

/** Empties Nova's part of the outbox. What Nova is not to hear is dropped here, so no writer needs to know. */
@Injectable()
export class NovaRelay implements OnApplicationBootstrap, OnApplicationShutdown {
  readonly plugTimer = new PlugTimer();
  private readonly session: ServiceSession;
  private readonly options: NovaNotificationOptions;
  private readonly relay: Relay<NovaEvent>;

  constructor(
    config: Config,
    db: Database,
    private readonly leases: Leases,
  ) {
    this.session = new ServiceSession(config, NOVA_SERVICE);
    this.options = config.get(NovaNotificationOptions);
    this.relay = new Relay(db, NOVA, {
      ...NOVA_PEER,
      deliver: async (pending) => {
        const wanted = pending.filter(({ item }) => this.wants(item));
        if (wanted.length === 0) return;
        await sendEvents(
          this.session,
          wanted.map(({ item }) => item),
        );
        for (const { item, committedAt } of wanted) this.plugTimer.stop(item, committedAt);
      },
    });
    if (!this.session.configured) log.info('[nova] has no credentials, so Nova is sent no events');
  }

  wants({ name }: NovaEvent): boolean {
    const ofStatus = name === 'network-vif-plugged' || name === 'network-vif-unplugged';
    const { notify_nova_on_port_status_changes, notify_nova_on_port_data_changes } = this.options;
    return (
      this.session.configured && (ofStatus ? notify_nova_on_port_status_changes : notify_nova_on_port_data_changes)
    );
  }

  onApplicationBootstrap(): void {
    this.leases.runWhileHeld(NOVA.name, this.relay);
  }

  wake(released?: readonly number[]): void {
    this.relay.wake(released);
  }

  async onApplicationShutdown(): Promise<void> {
    await this.session.close();
  }
}
