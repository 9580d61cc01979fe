import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { TunnelReason, type HostedService } from '@deuteron/bus';
import { Namespace, type LocalSwitch } from '@deuteron/node/host';
import { createLogger, messageOf, Task, Unavailable } from '@deuteron/platform/runtime';
import { DaemonHome, type IkeDaemon } from './ike-daemon.js';
import { Libreswan } from './libreswan/libreswan.js';
import type { Settings } from './options.js';
import { blockCleartext, layoutOf, setUpNamespace, type Layout } from './plumbing.js';
import { Progress, type TunnelStatus } from './progress.js';
import { reasonIn } from './reasons.js';
import type { Attachment } from './server.js';
import { StrongSwan } from './strongswan/strongswan.js';
import { convertEach, tunnelOf, type Tunnel } from './tunnel.js';

const log = createLogger('vpn');

export const NAMESPACE_PREFIX = 'qvpn-';

export interface Assignment {
  readonly services: readonly HostedService[];
  readonly attachment: Attachment;
}

/** The result of applying an assignment. */
export interface Outcome {
  readonly services: readonly HostedService[];
  /** By the connection's id. */
  readonly tunnelStatuses: ReadonlyMap<string, TunnelStatus>;
  /** The namespace or the daemon could not be set up. */
  readonly failed: boolean;
}

interface Plan {
  readonly layout: Layout;
  readonly tunnels: readonly Tunnel[];
}

/**
 * One router's end of its tunnels: a namespace and an IKE daemon, shared by the router's VPN services. It works from
 * its last assignment, so it can repair both while the server is unavailable.
 */
export class Gateway {
  assignment?: Assignment;
  outcome?: Outcome;

  private readonly home: DaemonHome;
  private readonly daemon: IkeDaemon;
  private readonly task: Task;
  private progress = new Map<string, Progress>();
  /** What is in place, and what the daemon refused of it. */
  private applied?: { plan: Plan; refusals: ReadonlyMap<string, string>; atMs: number };
  private retry?: NodeJS.Timeout;
  private failures = 0;

  constructor(
    readonly routerId: string,
    private readonly settings: Settings,
    private readonly localSwitch: LocalSwitch,
    private readonly onOutcome: () => void,
  ) {
    this.home = new DaemonHome(new Namespace(`${NAMESPACE_PREFIX}${routerId}`), join(settings.folder, routerId));
    this.task = new Task('run a VPN gateway', () => this.run(), { everyMs: settings.intervalMs });
    this.daemon = new (settings.daemon === 'libreswan' ? Libreswan : StrongSwan)(this.home, settings, {
      changed: () => this.task.wake(),
      logged: (line, ids) => this.onDaemonLog(line, ids),
    });
  }

  assign(assignment: Assignment): void {
    this.assignment = assignment;
    this.task.start();
    this.task.wake();
  }

  /** Leaves the tunnels up. */
  async release(): Promise<void> {
    await this.task.stop();
    clearTimeout(this.retry);
    this.daemon.detach();
  }

  /** The daemon goes first, while it can still tell its peers. */
  async remove(): Promise<void> {
    await this.release();
    this.assignment = this.outcome = this.applied = undefined;
    await this.home.clear();
    await this.localSwitch.setPlugs(this.home.namespace, []);
    await this.home.namespace.remove();
    log.info({ router: this.routerId }, 'Removed a VPN gateway');
  }

  private async run(): Promise<void> {
    if (!this.assignment) return;
    const { services, attachment } = this.assignment;
    const enabled = services.flatMap(({ admin_state_up, ipsec_site_connections }) =>
      ipsec_site_connections.filter((connection) => admin_state_up && connection.admin_state_up),
    );
    const { converted: tunnels, refusals } = convertEach(enabled, tunnelOf);
    const localCidrs = [...new Set(tunnels.flatMap((tunnel) => tunnel.localCidrs))];
    try {
      const refused = await this.apply({
        tunnels,
        layout: layoutOf(attachment, localCidrs, this.settings.inUserspace),
      });
      const errors = [...refusals, ...refused].map(([id, reason]) => [id, { status: 'ERROR', reason }] as const);
      this.recordOutcome(
        services,
        new Map([...(tunnels.length > 0 ? await this.checkTunnels() : []), ...errors]),
        false,
      );
      this.failures = 0;
    } catch (error) {
      this.applied = undefined;
      // An outage of Open vSwitch's database tells nothing about the tunnels, and a daemon that has just died is restarted.
      if (error instanceof Unavailable || ++this.failures < 2) throw error;
      const tunnelStatus = { status: 'ERROR', reason: `the agent cannot set it up: ${messageOf(error)}` } as const;
      this.recordOutcome(services, new Map(enabled.map(({ id }) => [id, tunnelStatus])), true);
      throw error;
    }
  }

  /** Returns, by id, why the daemon refused any tunnel. */
  private async apply(plan: Plan): Promise<ReadonlyMap<string, string>> {
    const { applied } = this;
    const atMs = performance.now();
    const isUpToDate =
      applied && isDeepStrictEqual(applied.plan, plan) && atMs - applied.atMs < this.settings.intervalMs;
    if (!isUpToDate) await setUpNamespace(this.home.namespace, this.localSwitch, plan.layout);

    const attached = plan.tunnels.length > 0 && (await this.daemon.attach());
    if (isUpToDate && !attached) return applied.refusals;
    // A daemon may clear the kernel's policies when it starts, and kernel-libipsec makes its device only then.
    if (attached) await blockCleartext(this.home.namespace, plan.layout);
    this.trackProgress(plan.tunnels);
    const refusals = plan.tunnels.length > 0 ? await this.daemon.load(plan.tunnels) : await this.stopDaemon(plan);
    this.applied = { plan, refusals, atMs };
    return refusals;
  }

  private async stopDaemon({ layout }: Plan): Promise<Map<string, string>> {
    this.daemon.detach();
    await this.home.clear();
    await blockCleartext(this.home.namespace, layout);
    return new Map();
  }

  private trackProgress(tunnels: readonly Tunnel[]): void {
    const progressOf = (tunnel: Tunnel) => {
      const known = this.progress.get(tunnel.id);
      return known && isDeepStrictEqual(known.tunnel, tunnel) ? known : new Progress(tunnel);
    };
    this.progress = new Map(tunnels.map((tunnel) => [tunnel.id, progressOf(tunnel)]));
  }

  /** Looks at each tunnel, and initiates those that are due. */
  private async checkTunnels(): Promise<Map<string, TunnelStatus>> {
    const tunnelStatuses = new Map<string, TunnelStatus>();
    const pauses = [];
    for (const [id, state] of await this.daemon.states()) {
      const progress = this.progress.get(id);
      if (!progress) continue;
      tunnelStatuses.set(id, progress.tunnelStatus(state));
      if (state.complete || !progress.tunnel.initiates) continue;
      if (progress.shouldInitiate(state, performance.now())) await this.daemon.initiate(id);
      pauses.push(progress.pauseMs);
    }
    clearTimeout(this.retry);
    if (pauses.length > 0) this.retry = setTimeout(() => this.task.wake(), Math.min(...pauses));
    return tunnelStatuses;
  }

  private onDaemonLog(line: string, ids: readonly string[]): void {
    log[this.settings.daemonLogLevel]({ router: this.routerId, daemon: this.settings.daemon }, line);
    const lastFailure = reasonIn(line);
    if (!lastFailure) return;
    for (const progress of ids.flatMap((id) => this.progress.get(id) ?? [])) progress.lastFailure = lastFailure;
    if (ids.length > 0) this.task.wake();
  }

  private recordOutcome(
    services: readonly HostedService[],
    tunnelStatuses: Map<string, TunnelStatus>,
    failed: boolean,
  ): void {
    for (const { id } of services.flatMap(({ ipsec_site_connections }) => ipsec_site_connections)) {
      const tunnelStatus = tunnelStatuses.get(id) ?? { status: 'DOWN', reason: TunnelReason.disabled };
      tunnelStatuses.set(id, tunnelStatus);
      if (isDeepStrictEqual(tunnelStatus, this.outcome?.tunnelStatuses.get(id))) continue;
      log.info(
        { router: this.routerId, connection: id, reason: tunnelStatus.reason },
        `A connection is ${tunnelStatus.status}`,
      );
    }
    this.outcome = { services, tunnelStatuses, failed };
    this.onOutcome();
  }
}
