import { messageOf } from '@deuteron/platform/runtime';
import type { Progress } from '../bench/progress.js';
import type { Daemon } from '../cloud/daemon.ts';
import { merge, type Settings } from '../cloud/settings.ts';
import { INSPECTABLE } from './inspector.js';
import type { KeptCloud, Plan } from './kept-cloud.js';
import { PORTS_PER_PROJECT } from './population.js';
import { named } from './subject.js';
import type { Start } from './translator.js';

/** Limits, not -1, with which a server skips its check. Every other limit is the default. */
const QUOTAS = {
  quota_network: 10_000,
  quota_subnet: 100_000,
  quota_port: 100_000,
  quota_floatingip: 10_000,
  quota_router_route: 10_000,
};

/** What all parts of a run share. */
export interface Bench {
  samples: number;
  /** At most 1, which is the full size. */
  scale: number;
  minutes: number;
  /** The folder for CPU profiles, if they are wanted. */
  profiles?: string;
  broker: Daemon;
  progress: Progress;
  stop: AbortSignal;
  /** Starts a cloud, which `stack` stops. */
  open(plan: Omit<Plan, 'state'>, stack: AsyncDisposableStack): Promise<Start & { kept: KeptCloud }>;
  report(section: string): void;
}

export const scaled = ({ scale }: Bench, full: number) => Math.ceil(full * scale);

export type Site = Awaited<ReturnType<typeof newCloud>>;

/** A cloud that holds nothing of an earlier run, only a few ordinary projects. */
export async function newCloud(bench: Bench, name: string, stack: AsyncDisposableStack, config: Settings = {}) {
  const ports = scaled(bench, 3) * PORTS_PER_PROJECT;
  const plan = { name, ports, rebuild: true, config: merge({ quotas: QUOTAS }, config), nodeArgs: INSPECTABLE };
  const { kept } = await bench.open(plan, stack);
  const admin = kept.client();
  return { kept, admin, external: await named(admin, 'networks', 'external') };
}

/** A case that cannot be measured is reported and fails the run, but the other cases still get their figures. */
export async function unlessFailed<T>(bench: Bench, title: string, action: () => Promise<T>): Promise<T | undefined> {
  bench.progress.begin(title);
  try {
    return await action();
  } catch (error) {
    bench.stop.throwIfAborted();
    bench.report(`**Failed:** ${title}: ${messageOf(error)}`);
    process.exitCode = 1;
    return undefined;
  }
}
