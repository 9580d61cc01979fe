// Speaks oslo.messaging by itself, so that what the product puts on the bus is read by other code than wrote it.
import { randomBytes } from 'node:crypto';
import { type Channel, connect } from 'amqplib';

const EXCHANGE = 'neutron';
const NOT_FOUND = 404;

function open(content: Buffer) {
  const body = JSON.parse(content.toString());
  return 'oslo.message' in body ? JSON.parse(body['oslo.message']) : body;
}

/** A peer on a cloud's vhost. It connects when it is used, so it needs no recovery after a test has broken the broker. */
export class Bus {
  readonly #url: string;
  readonly #received = new Map<string, unknown[]>();
  #connecting?: ReturnType<typeof connect>;
  #draining: Promise<unknown> = Promise.resolve();

  constructor(url: string) {
    this.#url = url;
  }

  /** Every message that has been sent to a queue so far, in order. */
  async received(queue: string): Promise<unknown[]> {
    const messages = this.#received.get(queue) ?? [];
    this.#received.set(queue, messages);
    const drain = () =>
      this.#withChannel(async (channel) => {
        for (let message; (message = await channel.get(queue, { noAck: true }));) messages.push(open(message.content));
      });
    // The publisher declares the queue, so it is missing until the first message.
    await (this.#draining = this.#draining.then(drain, drain)).catch((error) => {
      if (error.code !== NOT_FOUND) throw error;
    });
    return messages;
  }

  call(topic: string, method: string, args: object = {}, { version = '1.0', timeoutMs = 30_000 } = {}) {
    return this.#withChannel(async (channel) => {
      const id = randomBytes(16).toString('hex');
      const { queue } = await channel.assertQueue(`reply_${id}`, { durable: false, exclusive: true, autoDelete: true });
      const { promise, resolve, reject } = Promise.withResolvers();
      await channel.consume(queue, (message) => message && resolve(open(message.content)), { noAck: true });

      const request = { method, args, version, _msg_id: id, _unique_id: id, _reply_q: queue };
      const envelope = { 'oslo.version': '2.0', 'oslo.message': JSON.stringify(request) };
      const properties = { contentType: 'application/json', contentEncoding: 'utf-8', expiration: timeoutMs };
      channel.publish(EXCHANGE, topic, Buffer.from(JSON.stringify(envelope)), properties);

      const timer = setTimeout(() => reject(new Error(`${topic} did not answer ${method}`)), timeoutMs);
      const { result, failure } = await promise.finally(() => clearTimeout(timer));
      if (failure) throw new Error(`${topic} failed ${method}: ${failure}`);
      return result;
    });
  }

  async disconnect(): Promise<void> {
    await this.#connecting?.then((connection) => connection.close()).catch(() => undefined);
    this.#connecting = undefined;
  }

  async #withChannel<T>(use: (channel: Channel) => Promise<T>): Promise<T> {
    const channel = await (await (this.#connecting ??= this.#connect())).createChannel();
    // The operation that caused a channel's error rejects with it as well.
    channel.on('error', () => undefined);
    try {
      return await use(channel);
    } finally {
      await channel.close().catch(() => undefined);
    }
  }

  async #connect() {
    const forget = () => (this.#connecting = undefined);
    try {
      return (await connect(this.#url, { noDelay: true })).on('error', forget).on('close', forget);
    } catch (error) {
      forget();
      throw error;
    }
  }
}
