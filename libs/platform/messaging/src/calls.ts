import { createLogger, Unavailable } from '@deuteron/platform/runtime';
import type { ConsumeMessage, Message as Delivery } from 'amqplib';
import { JSON_CONTENT, newId, toEnvelope, fromEnvelope, type Message } from './envelope.js';
import { brokerUnavailable, decodeFailure } from './failures.js';
import type { Link } from './link.js';
import { malformedMessages } from './metrics.js';
import type { Exchange } from './topology.js';

const log = createLogger('messaging');

const RESEND_DELAY_MS = 100;

interface PendingCall {
  send(): void;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** The calls under way on one link, and the private queue that their replies come to. They all end with the link. */
export class Calls {
  private readonly replyQueue = `reply_${newId()}`;
  private readonly pending = new Map<unknown, PendingCall>();
  private readonly listening: Promise<void>;

  constructor(private readonly link: Link) {
    this.listening = this.listen().catch((error: unknown) => link.drop(error));
    link.channel.on('return', (message: Delivery) => this.resendLater(message.properties.correlationId));
    void link.lost.then((outage) => this.pending.forEach((call) => call.reject(outage)));
  }

  async place(exchange: Exchange, routingKey: string, request: Message, timeoutMs: number): Promise<unknown> {
    const id = newId();
    const content = toEnvelope({ ...request, _msg_id: id, _reply_q: this.replyQueue });
    const deadline = performance.now() + timeoutMs;
    const { promise, resolve, reject } = Promise.withResolvers<unknown>();

    const publish = () => {
      if (!this.pending.has(id)) return;
      // The broker discards the request once nobody waits for its reply.
      const expiration = Math.max(1, Math.ceil(deadline - performance.now()));
      const properties = { ...JSON_CONTENT, correlationId: id, mandatory: true, expiration };
      this.link.channel.publish(exchange.name, routingKey, content, properties);
    };
    const send = () => {
      Promise.all([this.listening, this.link.once(exchange.name, () => this.link.declareExchange(exchange))])
        .then(publish)
        .catch((error: unknown) => reject(brokerUnavailable(error)));
    };
    const timer = setTimeout(() => {
      reject(new Unavailable(routingKey, `no reply to ${String(request.method)} within ${timeoutMs} ms`));
      this.link.probe();
    }, timeoutMs);

    this.pending.set(id, { send, resolve, reject });
    send();
    try {
      return await promise;
    } finally {
      clearTimeout(timer);
      this.pending.delete(id);
    }
  }

  private async listen(): Promise<void> {
    const { channel } = this.link;
    await channel.assertQueue(this.replyQueue, { exclusive: true, durable: false });
    await channel.consume(this.replyQueue, (delivery) => this.receive(delivery), { noAck: true });
  }

  /** A request comes back when its queue does not exist yet, as after a restart of the broker. No server has seen it. */
  private resendLater(id: unknown): void {
    setTimeout(() => this.pending.get(id)?.send(), RESEND_DELAY_MS).unref();
  }

  private receive(delivery: ConsumeMessage | null): void {
    if (!delivery) {
      this.link.drop('the reply queue was deleted');
      return;
    }
    try {
      const { _msg_id, result, failure, ending } = fromEnvelope(delivery.content);
      const call = this.pending.get(_msg_id);
      if (typeof failure === 'string') call?.reject(decodeFailure(failure));
      else if (ending !== false) call?.resolve(result);
    } catch (error) {
      malformedMessages.inc();
      log.warn(`Dropped a reply: ${String(error)}`);
    }
  }
}
