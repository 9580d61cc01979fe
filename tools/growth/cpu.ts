/** Where the time went, for a case that missed its target. */
import { mkdir, writeFile } from 'node:fs/promises';
import type { Profiler } from 'node:inspector';
import { join } from 'node:path';
import type { Daemon } from '../cloud/daemon.ts';
import type { Bench } from './bench.js';
import { cpuProfile } from './inspector.js';
import type { KeptCloud } from './kept-cloud.js';
import { figure, table } from './markdown.js';
import { cpuMs } from './processes.js';

const BUSIEST_FUNCTIONS = 8;

/** Milliseconds by process. */
export type CpuUse = Map<string, number>;

export async function cpuUse({ broker }: Bench, kept: KeptCloud, during: () => Promise<unknown>): Promise<CpuUse> {
  const daemons = [...kept.cloud.services, kept.mariadb, broker, ...kept.cloud.ovn.northbound.members];
  const before = daemons.map((daemon) => ({ daemon, ms: cpuMs(daemon) }));
  await during();
  return new Map(before.map(({ daemon, ms }) => [daemon.name, cpuMs(daemon) - ms]));
}

export interface CpuRow {
  title: string;
  cpu: CpuUse;
  /** What the milliseconds are divided by, such as seconds or requests. */
  per: number;
}

export function cpuTable(unit: string, rows: readonly CpuRow[]): string {
  return table(
    [unit, ...(rows[0]?.cpu.keys() ?? [])],
    rows.map(({ title, cpu, per }) => [title, ...cpu.values().map((ms) => figure(ms / per))]),
  );
}

/** The functions with the most samples of their own, as shares of the time that the process was not idle. */
function busiestFunctions({ nodes }: Profiler.Profile): string {
  const hits = new Map<string, number>();
  for (const { callFrame, hitCount = 0 } of nodes) {
    const { functionName, url, lineNumber } = callFrame;
    const name = functionName || `${url.slice(url.lastIndexOf('/') + 1)}:${lineNumber + 1}`;
    if (name !== '(idle)') hits.set(name, (hits.get(name) ?? 0) + hitCount);
  }
  const total = hits.values().reduce((sum, count) => sum + count, 0);
  const busiest = [...hits].sort(([, a], [, b]) => b - a).slice(0, BUSIEST_FUNCTIONS);
  return busiest.map(([name, count]) => `\`${name}\` ${Math.round((100 * count) / total)}%`).join(', ');
}

/** If profiles are wanted, does the work once more. Profiling slows a service, so no figure is taken meanwhile. */
export async function keepProfiles(bench: Bench, { cloud }: KeptCloud, name: string, work: () => Promise<unknown>) {
  const { profiles } = bench;
  if (!profiles) return;
  await mkdir(profiles, { recursive: true });
  const lines: string[] = [];
  const keep = async (service: Daemon, during: () => Promise<unknown>) => {
    const profile = await cpuProfile(service, during);
    const file = join(profiles, `${name}-${service.name}.cpuprofile`);
    await writeFile(file, JSON.stringify(profile));
    lines.push(`- ${file}: ${busiestFunctions(profile)}`);
  };
  await keep(cloud.service('api-gateway'), () => keep(cloud.service('ovn-translator'), work));
  bench.report(lines.join('\n'));
}
