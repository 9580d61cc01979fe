import { Config, currentTerm, Unavailable } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { ClientProxy, type ReadPacket, type WritePacket } from '@nestjs/microservices';
import { Broker } from './broker.js';
import { Calls } from './calls.js';
import { toEnvelope, addContext, type Message, type MessageContext } from './envelope.js';
import type { Link } from './link.js';
import { callSeconds } from './metrics.js';
import { BusOptions } from './options.js';
import { routingKeyOf, type Target } from './target.js';
import type { ArgumentsOf, ReplyOf, Topic } from './topic.js';
import type { Exchange } from './topology.js';

export interface CallOptions {
  /** `[DEFAULT] rpc_response_timeout` if absent. */
  timeoutMs?: number;
  context?: MessageContext;
}

export interface CastOptions {
  /** How long the request may wait in a queue. Without it, requests pile up while their servers are down. */
  ttlMs?: number;
  context?: MessageContext;
}

/** The pattern of `ClientProxy`'s `send` (a call) and `emit` (a cast). */
type RpcPattern = Target & { method: string };

/** Sends oslo.messaging requests. Nothing waits for a broker to come back: an outage rejects with `Unavailable`. */
@Injectable()
export class RpcClient extends ClientProxy {
  private readonly options: BusOptions;
  private readonly calls = new WeakMap<Link, Calls>();

  constructor(
    private readonly broker: Broker,
    config: Config,
  ) {
    super();
    this.options = config.get(BusOptions);
  }

  /** False while every request would be refused at once. */
  get available(): boolean {
    return this.broker.available;
  }

  /** Rises with each connection to a broker. */
  get connections(): number {
    return this.broker.links;
  }

  /** Throws the `Unavailable` with which every request would be refused. */
  assertAvailable(): void {
    this.broker.link();
  }

  /** Resolves with the handler's result, or rejects with its `RemoteFailure`. */
  call<Methods, Name extends keyof Methods & string>(
    target: Topic<Methods>,
    method: Name,
    args: ArgumentsOf<Methods[Name]>,
    options?: CallOptions,
  ): Promise<ReplyOf<Methods[Name]>> {
    return this.sendCall(target, method, args, options) as Promise<ReplyOf<Methods[Name]>>;
  }

  /** Resolves once the broker has the request. It is dropped if no server has ever declared the topic. */
  cast<Methods, Name extends keyof Methods & string>(
    target: Topic<Methods>,
    method: Name,
    args: ArgumentsOf<Methods[Name]>,
    options?: CastOptions,
  ): Promise<void> {
    return this.sendCast(target, method, args, options);
  }

  private async sendCall(
    target: Target,
    method: string,
    args: object = {},
    options: CallOptions = {},
  ): Promise<unknown> {
    if (target.fanout) throw new TypeError(`${method} cannot be called on every server of ${target.topic}; cast it`);
    const { timeoutMs = this.options.rpc_response_timeout * 1000, context } = options;
    const labels = { topic: target.topic, method, outcome: 'ok' };
    const stopTimer = callSeconds.startTimer();
    try {
      const exchange = this.exchangeOf(target);
      const message = request(target, method, args, context);
      return await this.callsOn(this.broker.link()).place(exchange, routingKeyOf(target), message, timeoutMs);
    } catch (error) {
      labels.outcome = error instanceof Unavailable ? 'unavailable' : 'failed';
      throw error;
    } finally {
      stopTimer(labels);
    }
  }

  private async sendCast(
    target: Target,
    method: string,
    args: object = {},
    { ttlMs, context }: CastOptions = {},
  ): Promise<void> {
    const link = this.broker.link();
    const content = toEnvelope(request(target, method, args, context));
    const exchange = this.exchangeOf(target);
    const send = async () => {
      await link.once(exchange.name, () => link.declareExchange(exchange));
      currentTerm()?.assertActive();
      const options = { expiration: ttlMs };
      await link.send({ exchange: exchange.name, routingKey: routingKeyOf(target), content, options });
    };
    // A fanout exchange goes with its last queue, and only a failed publication reveals that.
    await link.within(target.fanout ? send().catch(send) : send());
  }

  connect(): Promise<void> {
    return this.broker.start();
  }

  close(): Promise<void> {
    return this.broker.stop();
  }

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- ClientProxy's signature
  unwrap<T>(): T {
    return this.broker as T;
  }

  protected publish({ pattern, data }: ReadPacket<object>, callback: (packet: WritePacket) => void): () => void {
    const { method, ...target } = pattern as RpcPattern;
    this.sendCall(target, method, data).then(
      (response) => callback({ response, isDisposed: true }),
      (err: unknown) => callback({ err, isDisposed: true }),
    );
    return () => undefined;
  }

  protected async dispatchEvent<T>({ pattern, data }: ReadPacket<object>): Promise<T> {
    const { method, ...target } = pattern as RpcPattern;
    await this.sendCast(target, method, data);
    return undefined as T;
  }

  private callsOn(link: Link): Calls {
    const calls = this.calls.get(link) ?? new Calls(link);
    this.calls.set(link, calls);
    return calls;
  }

  private exchangeOf({ topic, fanout, exchange = this.options.control_exchange }: Target): Exchange {
    return fanout ? this.broker.topology.fanoutExchange(topic) : this.broker.topology.topicExchange(exchange);
  }
}

function request({ version, namespace }: Target, method: string, args: object, context?: MessageContext): Message {
  return addContext({ method, args, version, namespace }, context);
}
