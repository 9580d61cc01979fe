import { isDeepStrictEqual } from 'node:util';
import { LocalSwitch, Namespace } from '@deuteron/node/host';
import { Config, createLogger, Task } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { Gauge } from 'prom-client';
import type { MetadataPort } from './bindings.js';
import { LocalPorts } from './local-ports.js';
import { NAMESPACE_PREFIX, NetworkProxy } from './network-proxy.js';

const log = createLogger('metadata');
const served = new Gauge({ name: 'deuteron_metadata_networks', help: 'Networks whose metadata this node serves.' });

/** A haproxy is not our child process, so its exit is found by polling. A poll that finds no change runs no program. */
const WATCH_MS = 2000;

/** Keeps a proxy for each network that has an instance here, and for no other. */
@Injectable()
export class Provisioner {
  private readonly task = new Task('provision', (stopping) => this.provision(stopping), { everyMs: WATCH_MS });
  /** What each network's proxy was last made to show. */
  private readonly applied = new Map<string, MetadataPort>();

  constructor(
    private readonly ports: LocalPorts,
    private readonly localSwitch: LocalSwitch,
    private readonly config: Config,
  ) {
    ports.onChange(() => this.task.wake());
  }

  start(): void {
    this.task.start();
  }

  /** The proxies stay, for the next run to adopt. */
  async stop(): Promise<void> {
    await this.task.stop();
  }

  private async provision(stopping: AbortSignal): Promise<void> {
    const { networks } = this.ports;
    if (!networks) return;
    const plugged = new Set(networksIn(this.localSwitch.pluggedNamespaces()));
    const present = networksIn((await Namespace.startingWith(NAMESPACE_PREFIX)).map(({ name }) => name));

    const failures: unknown[] = [];
    for (const id of new Set([...networks.keys(), ...present, ...plugged, ...this.applied.keys()])) {
      stopping.throwIfAborted();
      const port = networks.get(id);
      const step = port ? this.serve(id, port, plugged.has(id)) : this.withdraw(id);
      await step.catch((error: unknown) => failures.push(error));
    }
    served.set(this.applied.size);
    if (failures.length > 0) throw new AggregateError(failures);
  }

  private async serve(network: string, port: MetadataPort, isPlugged: boolean): Promise<void> {
    const proxy = new NetworkProxy(network, this.localSwitch, this.config);
    if (isDeepStrictEqual(this.applied.get(network), port)) {
      if (isPlugged && (await proxy.haproxy.isRunning())) return;
      log.warn({ network }, "A network's haproxy, namespace or port has gone, and is being restored");
    }
    this.applied.delete(network);
    await proxy.ensure(port);
    this.applied.set(network, port);
    log.info({ network, addresses: port.addresses }, 'Serving metadata to a network');
  }

  private async withdraw(network: string): Promise<void> {
    this.applied.delete(network);
    await new NetworkProxy(network, this.localSwitch, this.config).remove();
    log.info({ network }, 'No longer serving metadata to a network');
  }
}

function networksIn(namespaces: readonly string[]): string[] {
  return namespaces
    .filter((name) => name.startsWith(NAMESPACE_PREFIX))
    .map((name) => name.slice(NAMESPACE_PREFIX.length));
}
