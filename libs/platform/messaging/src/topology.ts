import type { Options } from 'amqplib';
import { newId } from './envelope.js';
import type { RabbitOptions } from './options.js';

export interface Exchange {
  name: string;
  type: 'topic' | 'fanout';
  options: Options.AssertExchange;
}

export interface Queue {
  name: string;
  exchange: Exchange;
  routingKey: string;
  options: Options.AssertQueue;
  consumerArguments?: Record<string, unknown>;
}

/** Describes exchanges and queues exactly as oslo.messaging does: the broker refuses a peer that declares them otherwise. */
export class Topology {
  constructor(private readonly rabbit: RabbitOptions) {}

  topicExchange(name: string): Exchange {
    return { name, type: 'topic', options: this.lifetime() };
  }

  topicQueue(exchange: string, name: string): Queue {
    const options = { ...this.lifetime(), arguments: this.replication(this.rabbit.rabbit_quorum_queue) };
    return { name, exchange: this.topicExchange(exchange), routingKey: name, options };
  }

  fanoutExchange(topic: string): Exchange {
    const durable = this.rabbit.rabbit_transient_quorum_queue || this.rabbit.rabbit_stream_fanout;
    return { name: `${topic}_fanout`, type: 'fanout', options: { durable, autoDelete: true } };
  }

  /** A new queue for one reader, or the stream that all readers share. */
  fanoutQueue(topic: string): Queue {
    const { rabbit_transient_queues_ttl: ttl, rabbit_transient_quorum_queue: quorum } = this.rabbit;
    const exchange = this.fanoutExchange(topic);
    if (this.rabbit.rabbit_stream_fanout) {
      const stream = { 'x-queue-type': 'stream', ...(ttl > 0 && { 'x-max-age': `${ttl}s` }) };
      const options = { durable: true, arguments: stream };
      const consumerArguments = { 'x-stream-offset': 'next' };
      return { name: exchange.name, exchange, routingKey: topic, options, consumerArguments };
    }
    const options = {
      durable: quorum,
      autoDelete: ttl === 0 && !quorum,
      arguments: { ...this.replication(quorum), ...(ttl > 0 && { 'x-expires': ttl * 1000 }) },
    };
    return { name: `${exchange.name}_${newId()}`, exchange, routingKey: topic, options };
  }

  private lifetime(): { durable: boolean; autoDelete: boolean } {
    const { amqp_durable_queues, rabbit_quorum_queue, amqp_auto_delete } = this.rabbit;
    return { durable: amqp_durable_queues || rabbit_quorum_queue, autoDelete: amqp_auto_delete };
  }

  private replication(quorum: boolean): Record<string, unknown> {
    if (!quorum) return this.rabbit.rabbit_ha_queues ? { 'x-ha-policy': 'all' } : {};
    const limits = Object.entries({
      'x-delivery-limit': this.rabbit.rabbit_quorum_delivery_limit,
      'x-max-in-memory-length': this.rabbit.rabbit_quorum_max_memory_length,
      'x-max-in-memory-bytes': this.rabbit.rabbit_quorum_max_memory_bytes,
    });
    return { 'x-queue-type': 'quorum', ...Object.fromEntries(limits.filter(([, limit]) => limit > 0)) };
  }
}
