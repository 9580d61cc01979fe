import { accessSync, constants, existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { HostedService } from '@deuteron/bus';
import { LocalSwitch, Namespace, Registration, type AgentKind } from '@deuteron/node/host';
import { isUuid } from '@deuteron/platform/ovsdb';
import { Config, Health, StartupError, Task } from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { Gateway, NAMESPACE_PREFIX } from './gateway.js';
import { settingsFrom, type Settings } from './options.js';
import { Reports } from './reports.js';
import { Server } from './server.js';

const VPN_AGENT: AgentKind = {
  name: 'vpn_agent',
  chassisSeed: 'e1ce3b12-b1e0-4c81-ba27-07c0fec9c12b',
  keys: { id: 'neutron:ovn-vpnagent-id', acknowledged: 'neutron:ovn-vpnagent-sb-cfg' },
};

const connections = new Gauge({
  name: 'deuteron_vpn_agent_connections',
  help: 'The IPsec site connections on this node, by status.',
  labelNames: ['status'],
});

/** Keeps a gateway for each router that the server gives this node. A message only triggers a new fetch. */
@Injectable()
export class VpnAgent implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly settings: Settings;
  private readonly gateways = new Map<string, Gateway>();
  private readonly registration: Registration;
  private readonly reports = new Reports();
  private readonly syncing: Task;
  private readonly reporting = new Task('report VPN status', () => this.report());
  /** Routers whose ports may have changed although their services have not. */
  private readonly notified = new Set<string>();

  constructor(
    private readonly server: Server,
    private readonly localSwitch: LocalSwitch,
    config: Config,
    health: Health,
  ) {
    this.settings = settingsFrom(config);
    checkNode(this.settings);
    this.syncing = new Task('fetch VPN services', (stopping) => this.sync(stopping), {
      everyMs: this.settings.intervalMs,
    });
    // The server knows no services for an agent that has not registered, and would have us remove them all.
    this.registration = new Registration(VPN_AGENT, localSwitch, config, health, () => {
      this.syncing.start();
      this.syncing.wake();
    });
  }

  onApplicationBootstrap(): void {
    this.registration.start();
    this.reporting.start();
  }

  /** A call to a server that is unavailable is not waited for: it has no effect on this node. */
  async onModuleDestroy(): Promise<void> {
    await this.registration.stop();
    void this.syncing.stop();
    void this.reporting.stop();
    await Promise.all([...this.gateways.values()].map((gateway) => gateway.release()));
  }

  refresh(routerIds: readonly string[]): void {
    for (const id of routerIds) if (this.gateways.has(id)) this.notified.add(id);
    this.syncing.wake();
  }

  /** One router's failure does not hold up the others. */
  private async sync(stopping: AbortSignal): Promise<void> {
    const hosted = Map.groupBy(await this.server.services(), ({ router_id }) => router_id);
    stopping.throwIfAborted();
    const work = [...hosted].map(([routerId, services]) => this.assign(routerId, services));
    work.push(this.removeAllBut(new Set(hosted.keys())));
    await Promise.allSettled(work);
    this.reporting.wake();
    await Promise.all(work);
  }

  private async assign(routerId: string, services: HostedService[]): Promise<void> {
    const gateway = this.gatewayOf(routerId);
    const notified = this.notified.has(routerId);
    if (!notified && isDeepStrictEqual(services, gateway.assignment?.services)) return;
    gateway.assign({ services, attachment: await this.server.attachment(routerId) });
    if (notified) this.notified.delete(routerId);
  }

  /** Also finds what an earlier run left, in whichever of the three places. */
  private async removeAllBut(wanted: ReadonlySet<string>): Promise<void> {
    const namespaces = [
      ...(await Namespace.startingWith(NAMESPACE_PREFIX)).map(({ name }) => name),
      ...this.localSwitch.pluggedNamespaces().filter((name) => name.startsWith(NAMESPACE_PREFIX)),
    ];
    const folders = existsSync(this.settings.folder) ? await readdir(this.settings.folder) : [];
    const leftovers = [...namespaces.map((name) => name.slice(NAMESPACE_PREFIX.length)), ...folders].filter(isUuid);
    const removals = [...new Set([...this.gateways.keys(), ...leftovers]).difference(wanted)].map(async (routerId) => {
      await this.gatewayOf(routerId).remove();
      this.gateways.delete(routerId);
      this.notified.delete(routerId);
    });
    await Promise.allSettled(removals);
    await Promise.all(removals);
  }

  private gatewayOf(routerId: string): Gateway {
    if (!isUuid(routerId)) throw new RangeError(`The server names the router "${routerId}", which is no UUID`);
    const gateway =
      this.gateways.get(routerId) ??
      new Gateway(routerId, this.settings, this.localSwitch, () => this.reporting.wake());
    this.gateways.set(routerId, gateway);
    return gateway;
  }

  private async report(): Promise<void> {
    const outcomes = [...this.gateways.values()].flatMap(({ outcome }) => outcome ?? []);
    connections.reset();
    for (const { tunnelStatuses } of outcomes)
      for (const { status } of tunnelStatuses.values()) connections.inc({ status });
    const { statuses, confirm } = this.reports.due(outcomes);
    if (statuses.length === 0) return;
    await this.server.report(statuses);
    confirm();
  }
}

function checkNode({ daemon, programs }: Settings): void {
  if (process.getuid?.() !== 0) throw new StartupError('It makes network namespaces, so it must run as root.');
  const program = join(programs, daemon === 'libreswan' ? 'pluto' : 'charon');
  try {
    accessSync(program, constants.X_OK);
  } catch {
    throw new StartupError(
      `${program} is missing. Install ${daemon}, or set [deuteron] ${daemon}_programs to its folder.`,
    );
  }
}
