import { setTimeout as sleep } from 'node:timers/promises';
import { createLogger, DefaultOptions, type Config } from '@deuteron/platform/runtime';
import type { ConsumeMessage } from 'amqplib';
import type { Broker } from './broker.js';
import { Dispatcher, readRequest, type Handler, type Request } from './dispatcher.js';
import { JSON_CONTENT, newId, toEnvelope, type Message } from './envelope.js';
import { encodeFailure, Requeue } from './failures.js';
import type { Link } from './link.js';
import { malformedMessages } from './metrics.js';
import { BusOptions } from './options.js';
import { routingKeyOf } from './target.js';
import type { Queue } from './topology.js';

const log = createLogger('rpc');

const DEFAULT_PREFETCH = 1024;
const REQUEUE_DELAY_MS = 50;
const MAX_QUEUE_NAME_BYTES = 255;

/** Reads one topic's queues, on whichever link is current, and answers the requests. */
export class TopicServer {
  readonly standby: boolean;
  readonly inFlight = new Set<Promise<void>>();

  private readonly idempotent: boolean;
  private readonly dispatcher: Dispatcher;
  private readonly queues: Queue[];
  private readonly fanoutQueue: Queue | undefined;
  private readonly prefetch: number;
  private active = false;
  private session: { link: Link; consumerTags: string[] } | undefined;

  constructor(topic: string, handlers: readonly Handler[], broker: Broker, config: Config) {
    const endpoints = handlers.map(({ endpoint }) => endpoint);
    const exchange =
      endpoints.find((endpoint) => endpoint.exchange)?.exchange ?? config.get(BusOptions).control_exchange;
    const names = [topic];
    if (endpoints.some(({ addressable }) => addressable))
      names.push(routingKeyOf({ topic, server: config.get(DefaultOptions).host }));

    this.queues = names.map((name) => broker.topology.topicQueue(exchange, name));
    this.fanoutQueue = endpoints.some(({ fanout }) => fanout) ? broker.topology.fanoutQueue(topic) : undefined;
    this.standby = endpoints.some(({ standby }) => standby);
    this.idempotent = endpoints.every(({ idempotent }) => idempotent);
    const configured = broker.settings.rabbit.rabbit_qos_prefetch_count || DEFAULT_PREFETCH;
    // Idempotent requests stay unacknowledged while they run, so a low count would limit how many run side by side.
    this.prefetch = this.idempotent ? Math.max(configured, DEFAULT_PREFETCH) : configured;
    this.dispatcher = new Dispatcher(topic, handlers);
    broker.onLink((link) => {
      this.session = { link, consumerTags: [] };
      void link.lost.then(() => (this.session = this.session?.link === link ? undefined : this.session));
      void this.setActive(this.active);
    });
  }

  /** Never rejects: without a broker, the change is applied on the next link. */
  async setActive(active: boolean): Promise<void> {
    this.active = active;
    if (!this.session) return;
    const { link, consumerTags } = this.session;
    const step = link.inOrder(() => this.align(link, consumerTags)).catch((error: unknown) => link.drop(error));
    await link.within(step).catch(() => undefined);
  }

  private async align(link: Link, consumerTags: string[]): Promise<void> {
    // A standby declares the queues too, so that requests wait for whoever leads next.
    for (const queue of this.queues) await link.once(`queue ${queue.name}`, () => link.declareQueue(queue));
    if (this.active && consumerTags.length === 0) await this.subscribe(link, consumerTags);
    if (!this.active && consumerTags.length > 0) await this.unsubscribe(link, consumerTags);
  }

  private async subscribe(link: Link, consumerTags: string[]): Promise<void> {
    if (this.fanoutQueue) await link.declareQueue(this.fanoutQueue);
    await link.channel.prefetch(this.prefetch);
    for (const queue of this.fanoutQueue ? [...this.queues, this.fanoutQueue] : this.queues) {
      const receive = (delivery: ConsumeMessage | null) => {
        if (delivery) this.track(link, this.serve(link, delivery));
        else link.drop(`the queue ${queue.name} was deleted`);
      };
      const { consumerTag } = await link.channel.consume(queue.name, receive, { arguments: queue.consumerArguments });
      consumerTags.push(consumerTag);
    }
  }

  private async unsubscribe(link: Link, consumerTags: string[]): Promise<void> {
    for (const tag of consumerTags.splice(0)) await link.channel.cancel(tag);
    if (this.fanoutQueue && !this.fanoutQueue.consumerArguments) await link.channel.deleteQueue(this.fanoutQueue.name);
    link.forgetDeclarations();
  }

  private track(link: Link, serving: Promise<void>): void {
    // Handlers' errors become replies, so only a failure of the channel is left.
    const tracked = serving.catch((error: unknown) => link.drop(error)).finally(() => this.inFlight.delete(tracked));
    this.inFlight.add(tracked);
  }

  private async serve(link: Link, delivery: ConsumeMessage): Promise<void> {
    const { channel } = link;
    if (!this.active) {
      channel.nack(delivery);
      return;
    }
    const request = readOrDrop(delivery);
    if (!request) {
      channel.ack(delivery);
      return;
    }
    if (!this.idempotent) channel.ack(delivery);

    const keepAlive = this.keepCallerWaiting(request);
    try {
      this.reply(request, { result: (await this.dispatcher.dispatch(request)) ?? null });
    } catch (error) {
      if (error instanceof Requeue && this.idempotent) {
        await sleep(REQUEUE_DELAY_MS);
        channel.nack(delivery);
        return;
      }
      this.reply(request, { failure: encodeFailure(error) });
    } finally {
      clearInterval(keepAlive);
    }
    if (this.idempotent) channel.ack(delivery);
  }

  private keepCallerWaiting(request: Request): NodeJS.Timeout | undefined {
    if (request.callMonitorTimeoutMs === undefined) return undefined;
    return setInterval(() => this.reply(request, { ending: false }), request.callMonitorTimeoutMs / 2);
  }

  /** Uses the current link, which need not be the one that brought the request. */
  private reply({ replyTo }: Request, outcome: Message): void {
    if (!replyTo || !this.session || Buffer.byteLength(replyTo.queue) > MAX_QUEUE_NAME_BYTES) return;
    const { link } = this.session;
    const reply = toEnvelope({
      result: null,
      failure: null,
      ending: true,
      _msg_id: replyTo.id,
      _unique_id: newId(),
      ...outcome,
    });
    try {
      link.channel.sendToQueue(replyTo.queue, reply, JSON_CONTENT);
    } catch (error) {
      link.drop(error);
    }
  }
}

function readOrDrop({ content, fields }: ConsumeMessage): Request | undefined {
  try {
    return readRequest(content);
  } catch (error) {
    malformedMessages.inc();
    log.warn(`Dropped a message for ${fields.routingKey}: ${String(error)}`);
    return undefined;
  }
}
