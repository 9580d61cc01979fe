import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { createLogger } from '@deuteron/platform/runtime';
import type { Options } from 'amqplib';
import { brokerUnavailable } from './failures.js';
import { Link } from './link.js';
import { reconnections } from './metrics.js';
import type { BrokerSettings } from './settings.js';
import { Topology } from './topology.js';

const log = createLogger('messaging');

const RETRY_DELAY_MS = { min: 200, max: 1000 };

/**
 * Keeps a link to one of a cluster's brokers, trying each in turn for as long as the service runs. amqplib's own
 * recovery knows a single address, and makes callers wait during an outage where ours must fail at once.
 */
export class Broker {
  readonly topology: Topology;

  /** How many links there have been. */
  links = 0;

  private current: Link | undefined;
  private outage = 'not connected yet';
  private running: Promise<void> | undefined;
  private readonly listeners: ((link: Link) => void)[] = [];
  private readonly reported = new Set<string>();
  private readonly firstRound = Promise.withResolvers<undefined>();
  private readonly stopping = new AbortController();

  constructor(readonly settings: BrokerSettings) {
    this.topology = new Topology(settings.rabbit);
  }

  get available(): boolean {
    return this.current !== undefined && this.current.blockedBy === undefined;
  }

  /** The link to send on. Throws `Unavailable` during an outage. */
  link(): Link {
    if (!this.current) throw brokerUnavailable(this.outage);
    if (this.current.blockedBy !== undefined)
      throw brokerUnavailable(`it takes no messages: ${this.current.blockedBy}`);
    return this.current;
  }

  /** Calls the listener with the present link, if there is one, and with each later one. */
  onLink(listener: (link: Link) => void): void {
    this.listeners.push(listener);
    if (this.current) listener(this.current);
  }

  /** Resolves once connected, or once every broker has been tried: a service starts without one. */
  async start(): Promise<void> {
    this.running ??= this.stayConnected();
    await this.firstRound.promise;
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.current?.close();
    await this.running;
  }

  private async stayConnected(): Promise<void> {
    const { signal } = this.stopping;
    while (!this.stopped()) {
      for (const address of this.settings.addresses) if (!this.stopped()) await this.use(address);
      this.firstRound.resolve(undefined);
      await sleep(randomInt(RETRY_DELAY_MS.min, RETRY_DELAY_MS.max), undefined, { signal }).catch(() => undefined);
    }
  }

  private stopped(): boolean {
    return this.stopping.signal.aborted;
  }

  /** Connects to one broker and returns when it is of no more use. */
  private async use(address: Options.Connect): Promise<void> {
    const name = `${address.hostname ?? ''}:${address.port ?? ''}`;
    try {
      const link = await Link.open(address, this.settings.socket, this.stopping.signal);
      log.info(`Connected to RabbitMQ at ${name}`);
      this.reported.clear();
      this.current = link;
      this.links++;
      for (const listener of this.listeners) listener(link);
      this.firstRound.resolve(undefined);
      this.report(name, await link.lost);
      reconnections.inc();
    } catch (error) {
      this.report(name, error);
    } finally {
      this.current = undefined;
    }
  }

  private report(name: string, reason: unknown): void {
    this.outage = `${name}: ${brokerUnavailable(reason).detail}`;
    if (this.stopped() || this.reported.has(this.outage)) return;
    this.reported.add(this.outage);
    log.warn(`No connection to RabbitMQ at ${this.outage}; retrying until there is one`);
  }
}
