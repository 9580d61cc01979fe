import { Config, createLogger, messageOf, withDeadline } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { Server, type CustomTransportStrategy } from '@nestjs/microservices';
import { Broker } from './broker.js';
import type { Handler } from './dispatcher.js';
import type { Route } from './endpoint.js';
import { TopicServer } from './topic-server.js';

const log = createLogger('rpc');

const DRAIN_TIMEOUT_MS = 5000;

/** The transport that serves an application's `@RpcController`s. A leader injects it to start and stop its topic. */
@Injectable()
export class RpcServer extends Server implements CustomTransportStrategy {
  private readonly topics = new Map<string, TopicServer>();
  /** Kept apart from `topics`, since an election can end before Nest has registered the handlers. */
  private readonly wanted = new Map<string, boolean>();

  constructor(
    private readonly broker: Broker,
    private readonly config: Config,
  ) {
    super();
  }

  /** Takes the topic's requests from now on, across outages of the broker. */
  async start(topic: string): Promise<void> {
    this.wanted.set(topic, true);
    await this.topics.get(topic)?.setActive(true);
  }

  /** From this call on, no new handler starts; those under way finish and reply. */
  async stop(topic: string): Promise<void> {
    this.wanted.set(topic, false);
    await this.topics.get(topic)?.setActive(false);
  }

  async listen(ready: () => void): Promise<void> {
    const handlers = [...this.getHandlers().values()].map((handle): Handler => ({
      ...(handle.extras as Route),
      handle,
    }));
    for (const [topic, group] of Map.groupBy(handlers, ({ endpoint }) => endpoint.topic)) {
      this.topics.set(topic, new TopicServer(topic, group, this.broker, this.config));
    }
    await Promise.all(
      [...this.topics].map(([topic, server]) => server.setActive(this.wanted.get(topic) ?? !server.standby)),
    );
    ready();
  }

  async close(): Promise<void> {
    const servers = [...this.topics.values()];
    this.topics.clear();
    const drained = servers.map(async (server) => {
      await server.setActive(false);
      await Promise.all(server.inFlight);
    });
    await withDeadline(
      Promise.all(drained),
      DRAIN_TIMEOUT_MS,
      () => new Error('Stopping with requests under way'),
    ).catch((error: unknown) => log.warn(messageOf(error)));
  }

  on(event: string): never {
    throw new TypeError(`This transport has no event ${event}`);
  }

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- Server's signature
  unwrap<T>(): T {
    return this.broker as T;
  }
}
