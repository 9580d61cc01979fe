import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { TunnelReason, type HostedService } from '@deuteron/bus';
import { Namespace, type LocalSwitch } from '@deuteron/node/host';
import { createLogger, messageOf, Task, Unavailable } from '@deuteron/platform/runtime';
import { DaemonHome, type IkeDaemon } from './ike-daemon.js';
import { Libreswan } from './libreswan/libreswan.js';
import type { Settings } from './options.js';
import { guard, layoutOf, plumb, type Layout } from './plumbing.js';
import { Progress, type Verdict } from './progress.js';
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

/** What came of an assignment. */
export interface Outcome {
  readonly services: readonly HostedService[];
  /** By the connection's id. */
  readonly verdicts: ReadonlyMap<string, Verdict>;
  /** The namespace or the daemon could not be set up. */
  readonly failed: boolean;
}

interface Plan {
  readonly layout: Layout;
  readonly tunnels: readonly Tunnel[];
}

/**
 * One router's end of its tunnels: a namespace and an IKE daemon, shared by the router's VPN services. It works from
 * its last assignment, so it mends both while the server is away.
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
      logged: (line, ids) => this.note(line, ids),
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
    await this.home.vacate();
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
      this.conclude(services, new Map([...(tunnels.length > 0 ? await this.tend() : []), ...errors]), false);
      this.failures = 0;
    } catch (error) {
      this.applied = undefined;
      // An outage of Open vSwitch's database tells nothing about the tunnels, and a daemon that has just died is restarted.
      if (error instanceof Unavailable || ++this.failures < 2) throw error;
      const verdict = { status: 'ERROR', reason: `the agent cannot set it up: ${messageOf(error)}` } as const;
      this.conclude(services, new Map(enabled.map(({ id }) => [id, verdict])), true);
      throw error;
    }
  }

  /** Returns, by id, why the daemon refused any tunnel. */
  private async apply(plan: Plan): Promise<ReadonlyMap<string, string>> {
    const { applied } = this;
    const atMs = performance.now();
    const holds = applied && isDeepStrictEqual(applied.plan, plan) && atMs - applied.atMs < this.settings.intervalMs;
    if (!holds) await plumb(this.home.namespace, this.localSwitch, plan.layout);

    const attached = plan.tunnels.length > 0 && (await this.daemon.attach());
    if (holds && !attached) return applied.refusals;
    // A daemon may clear the kernel's policies when it starts, and kernel-libipsec makes its device only then.
    if (attached) await guard(this.home.namespace, plan.layout);
    this.follow(plan.tunnels);
    const refusals = plan.tunnels.length > 0 ? await this.daemon.load(plan.tunnels) : await this.stopDaemon(plan);
    this.applied = { plan, refusals, atMs };
    return refusals;
  }

  private async stopDaemon({ layout }: Plan): Promise<Map<string, string>> {
    this.daemon.detach();
    await this.home.vacate();
    await guard(this.home.namespace, layout);
    return new Map();
  }

  private follow(tunnels: readonly Tunnel[]): void {
    const progressOf = (tunnel: Tunnel) => {
      const known = this.progress.get(tunnel.id);
      return known && isDeepStrictEqual(known.tunnel, tunnel) ? known : new Progress(tunnel);
    };
    this.progress = new Map(tunnels.map((tunnel) => [tunnel.id, progressOf(tunnel)]));
  }

  /** Looks at each tunnel, and initiates those that are due. */
  private async tend(): Promise<Map<string, Verdict>> {
    const verdicts = new Map<string, Verdict>();
    const pauses = [];
    for (const [id, state] of await this.daemon.states()) {
      const progress = this.progress.get(id);
      if (!progress) continue;
      verdicts.set(id, progress.verdict(state));
      if (state.complete || !progress.tunnel.initiates) continue;
      if (progress.takeTurn(state, performance.now())) await this.daemon.initiate(id);
      pauses.push(progress.pauseMs);
    }
    clearTimeout(this.retry);
    if (pauses.length > 0) this.retry = setTimeout(() => this.task.wake(), Math.min(...pauses));
    return verdicts;
  }

  private note(line: string, ids: readonly string[]): void {
    log[this.settings.daemonLogLevel]({ router: this.routerId, daemon: this.settings.daemon }, line);
    const trouble = reasonIn(line);
    if (!trouble) return;
    for (const progress of ids.flatMap((id) => this.progress.get(id) ?? [])) progress.trouble = trouble;
    if (ids.length > 0) this.task.wake();
  }

  private conclude(services: readonly HostedService[], verdicts: Map<string, Verdict>, failed: boolean): void {
    for (const { id } of services.flatMap(({ ipsec_site_connections }) => ipsec_site_connections)) {
      const verdict = verdicts.get(id) ?? { status: 'DOWN', reason: TunnelReason.disabled };
      verdicts.set(id, verdict);
      if (isDeepStrictEqual(verdict, this.outcome?.verdicts.get(id))) continue;
      log.info({ router: this.routerId, connection: id, reason: verdict.reason }, `A connection is ${verdict.status}`);
    }
    this.outcome = { services, verdicts, failed };
    this.onOutcome();
  }
}
