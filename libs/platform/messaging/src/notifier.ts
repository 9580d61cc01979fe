import { randomUUID } from 'node:crypto';
import { Config, createLogger, DefaultOptions, type OptionsClass } from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Broker } from './broker.js';
import { toEnvelope, addContext, type Message, type MessageContext } from './envelope.js';
import { publishedNotifications } from './metrics.js';
import { notificationContext } from './notification-context.js';
import { BusOptions, NotificationOptions } from './options.js';
import { brokerSettings } from './settings.js';

const log = createLogger('notifications');

export interface Notification {
  event_type: string;
  payload: unknown;
  context?: MessageContext;
  /** Give a notification that may be published again the same id each time, so that readers can tell. */
  message_id?: string;
  /** When it happened: a date, or text in oslo's form, `2026-12-25 10:23:17.508700`. Now, if absent. */
  timestamp?: Date | string;
  /** `network.<host>` if absent. */
  publisher_id?: string;
}

const ENCODINGS: Partial<Record<string, (message: Message) => Buffer>> = {
  messagingv2: toEnvelope,
  messaging: (message) => Buffer.from(JSON.stringify(message)),
};

/** A section whose options, where they are set, replace those of `[oslo_messaging_notifications]`. */
export type NotificationRoute = OptionsClass<{ driver?: string; topics?: string[]; transport_url?: string }>;

/** Publishes notifications at priority INFO. */
export class NotificationPublisher implements OnModuleInit, OnApplicationShutdown {
  /** False when notifications go nowhere, so that nobody need build them. */
  readonly enabled: boolean;

  private readonly bus: BusOptions;
  private readonly host: string;
  private readonly topics: readonly string[];
  private readonly encodings: ((message: Message) => Buffer)[];
  private readonly logs: boolean;
  private readonly ownBroker: Broker | undefined;

  constructor(
    private readonly rpcBroker: Broker,
    private readonly config: Config,
    route?: NotificationRoute,
  ) {
    const [usual, own] = [config.get(NotificationOptions), route && config.get(route)];
    const driver = own?.driver ? [own.driver] : usual.driver;
    const topics = own?.topics?.length ? own.topics : usual.topics;
    const brokers = route && own?.transport_url ? route : NotificationOptions;
    const { transport_url } = config.get<{ transport_url?: string }>(brokers);
    this.bus = config.get(BusOptions);
    this.host = config.get(DefaultOptions).host;
    this.topics = topics;
    this.encodings = [...new Set(driver)].flatMap((name) => ENCODINGS[name] ?? []);
    this.logs = driver.includes('log');
    this.enabled = this.logs || this.encodings.length > 0;
    if (this.encodings.length > 0 && transport_url && transport_url !== this.bus.transport_url) {
      this.ownBroker = new Broker(brokerSettings(config, brokers));
    }
  }

  /** A publisher with a route of its own. The caller starts and stops it. */
  routedBy(route: NotificationRoute): NotificationPublisher {
    return new NotificationPublisher(this.rpcBroker, this.config, route);
  }

  async onModuleInit(): Promise<void> {
    await this.ownBroker?.start();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.ownBroker?.stop();
  }

  /** Resolves once every topic's queue has it. Notifications leave in the order of these calls. */
  async publish(notification: Notification): Promise<void> {
    if (!this.enabled) return;
    const { event_type, payload, context, timestamp = new Date() } = notification;
    const message = {
      message_id: notification.message_id ?? randomUUID(),
      publisher_id: notification.publisher_id ?? `network.${this.host}`,
      event_type,
      priority: 'INFO',
      payload,
      timestamp: typeof timestamp === 'string' ? timestamp : osloTimestamp(timestamp),
    };
    if (this.encodings.length > 0) await this.send(message, notificationContext(context ?? {}, message.timestamp));
    if (this.logs) log.info({ notification: message }, event_type);
    publishedNotifications.inc();
  }

  private async send(message: Message, context: MessageContext): Promise<void> {
    const broker = this.ownBroker ?? this.rpcBroker;
    const link = broker.link();
    const sending = this.topics.map(async (topic) => {
      // The publisher declares the queue, so that nothing is lost before its first reader starts.
      const queue = broker.topology.topicQueue(this.bus.control_exchange, `${topic}.info`);
      await link.once(`queue ${queue.name}`, () => link.declareQueue(queue));
      const route = { exchange: queue.exchange.name, routingKey: queue.routingKey, options: { mandatory: true } };
      await Promise.all(
        this.encodings.map((encode) => link.send({ ...route, content: encode(addContext({ ...message }, context)) })),
      );
    });
    await link.within(Promise.all(sending));
  }
}

/** Publishes as `[oslo_messaging_notifications]` says. */
@Injectable()
export class Notifier extends NotificationPublisher {
  // eslint-disable-next-line @typescript-eslint/no-useless-constructor -- Nest reads what to inject from it
  constructor(rpcBroker: Broker, config: Config) {
    super(rpcBroker, config);
  }
}

function osloTimestamp(date: Date): string {
  return date.toISOString().replace('T', ' ').replace('Z', '000');
}
