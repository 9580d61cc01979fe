import { createLogger, withDeadline, type Unavailable } from '@deuteron/platform/runtime';
import { connect, type Channel, type ChannelModel, type ConfirmChannel, type Message } from 'amqplib';
import type { Options, SocketOptions } from 'amqplib';
import { JSON_CONTENT, newId } from './envelope.js';
import { brokerUnavailable } from './failures.js';
import type { Exchange, Queue } from './topology.js';

const log = createLogger('messaging');

const CONNECT_TIMEOUT_MS = 4000;
const ANSWER_TIMEOUT_MS = 4000;
const CLOSE_TIMEOUT_MS = 1000;
const PRECONDITION_FAILED = 406;

export interface Outgoing {
  exchange: string;
  routingKey: string;
  content: Buffer;
  options?: Options.Publish;
}

/**
 * One AMQP connection, and all that lives only as long as it does. Nothing is repaired in place: whatever goes wrong
 * with the main channel drops the link, and its users start afresh on the next one.
 */
export class Link {
  /** Resolves, with the reason, once the link is gone. */
  readonly lost: Promise<Unavailable>;
  /** Why the broker refuses to take messages, while it does. */
  blockedBy: string | undefined;

  private readonly loss = Promise.withResolvers<Unavailable>();
  private readonly declared = new Map<string, Promise<void>>();
  private readonly returned = new Set<unknown>();
  private readonly confirming = new Map<string, Promise<ConfirmChannel>>();
  private probing = false;
  private lastStep: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly model: ChannelModel,
    /** Carries calls, replies and consumers. */
    readonly channel: Channel,
    private readonly socket: AbortController,
  ) {
    this.lost = this.loss.promise;
    model.on('error', (error) => this.drop(error));
    model.on('close', (error) => this.drop(error ?? 'the connection was closed'));
    model.on('blocked', (reason) => (this.blockedBy = reason));
    model.on('unblocked', () => (this.blockedBy = undefined));
    channel.on('error', (error) => this.drop(error));
  }

  static async open(address: Options.Connect, options: SocketOptions, cancel: AbortSignal): Promise<Link> {
    const socket = new AbortController();
    const abort = () => socket.abort();
    const handshake = async () => {
      const abortable = { ...options, signal: socket.signal };
      const model = await connect(address, abortable);
      // A failure at this point also rejects createChannel.
      model.on('error', abort);
      const channel = await model.createChannel();
      model.off('error', abort);
      return new Link(model, channel, socket);
    };
    cancel.addEventListener('abort', abort);
    try {
      return await withDeadline(handshake(), CONNECT_TIMEOUT_MS, () => new Error('it does not answer'));
    } catch (error) {
      abort();
      throw error;
    } finally {
      cancel.removeEventListener('abort', abort);
    }
  }

  drop(reason: unknown): void {
    this.loss.resolve(brokerUnavailable(reason));
    this.socket.abort();
  }

  async close(): Promise<void> {
    // Closing the channel first sends what is still buffered for it.
    const closing = this.channel.close().then(() => this.model.close());
    await withDeadline(closing, CLOSE_TIMEOUT_MS, () => new Error('no answer')).catch(() => undefined);
    this.drop('the service is stopping');
  }

  /** Bounds a wait for the broker, and reports any failure as an outage. */
  async within<T>(work: Promise<T>): Promise<T> {
    try {
      return await withDeadline(work, ANSWER_TIMEOUT_MS, () => {
        this.probe();
        return new Error(`it did not answer within ${ANSWER_TIMEOUT_MS} ms`);
      });
    } catch (error) {
      throw brokerUnavailable(error);
    }
  }

  /** Drops the link if the broker hangs, long before heartbeats would. */
  probe(): void {
    if (this.probing || this.blockedBy !== undefined) return;
    this.probing = true;
    const roundTrip = this.onSpareChannel(() => Promise.resolve());
    withDeadline(roundTrip, ANSWER_TIMEOUT_MS, () => new Error('it stopped answering')).then(
      () => (this.probing = false),
      (error: unknown) => this.drop(error),
    );
  }

  /** Runs a declaration once per link, or again after it failed. */
  once(key: string, declare: () => Promise<void>): Promise<void> {
    return memoised(this.declared, key, declare);
  }

  /** For when something that was declared may have gone, such as an auto-deleted queue. */
  forgetDeclarations(): void {
    this.declared.clear();
  }

  /** Runs steps of several round trips one after the other, in the order given. */
  inOrder(step: () => Promise<void>): Promise<void> {
    const result = this.lastStep.then(step);
    this.lastStep = result.catch(() => undefined);
    return result;
  }

  async declareExchange({ name, type, options }: Exchange): Promise<void> {
    await this.declare(name, (channel) => channel.assertExchange(name, type, options));
  }

  async declareQueue({ name, exchange, routingKey, options }: Queue): Promise<void> {
    await this.declareExchange(exchange);
    await this.declare(name, (channel) => channel.assertQueue(name, options));
    await this.onSpareChannel((channel) => channel.bindQueue(name, exchange.name, routingKey));
  }

  /** Resolves once the broker has taken the message. A mandatory one must also have reached a queue. */
  async send({ exchange, routingKey, content, options }: Outgoing): Promise<void> {
    const channel = await memoised(this.confirming, exchange, () => this.openConfirming(exchange));
    const messageId = newId();
    await new Promise<void>((resolve, reject) => {
      const properties = { ...JSON_CONTENT, persistent: true, messageId, ...options };
      channel.publish(exchange, routingKey, content, properties, (error: unknown) => {
        if (this.returned.delete(messageId)) reject(brokerUnavailable(`the queue ${routingKey} is gone`));
        else if (error) reject(brokerUnavailable(error));
        else resolve();
      });
    });
  }

  /** Publishing to an exchange that has gone closes the channel, so each exchange has its own. */
  private async openConfirming(exchange: string): Promise<ConfirmChannel> {
    const channel = await this.model.createConfirmChannel();
    channel.on('return', ({ properties }: Message) => {
      this.returned.add(properties.messageId);
      this.forgetDeclarations();
    });
    channel.on('error', () => {
      this.confirming.delete(exchange);
      this.forgetDeclarations();
    });
    return channel;
  }

  private async declare(name: string, declaration: (channel: Channel) => Promise<unknown>): Promise<void> {
    try {
      await this.onSpareChannel(declaration);
    } catch (error) {
      if (!existsWithOtherSettings(error)) throw error;
      log.warn(`Using ${name} as it exists, although [oslo_messaging_rabbit] describes it otherwise: ${error.message}`);
    }
  }

  /** A refusal closes the channel that asked. */
  private async onSpareChannel(work: (channel: Channel) => Promise<unknown>): Promise<void> {
    const channel = await this.model.createChannel();
    channel.on('error', () => undefined);
    await work(channel);
    await channel.close();
  }
}

function existsWithOtherSettings(error: unknown): error is Error {
  const refused = error instanceof Error && 'code' in error && error.code === PRECONDITION_FAILED;
  return refused && error.message.includes('inequivalent');
}

function memoised<T>(results: Map<string, Promise<T>>, key: string, work: () => Promise<T>): Promise<T> {
  let result = results.get(key);
  if (!result) {
    result = work();
    results.set(key, result);
    result.catch(() => results.delete(key));
  }
  return result;
}
