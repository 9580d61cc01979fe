import { availableParallelism, cpus } from 'node:os';
import { messageOf } from '@deuteron/platform/runtime';
import { Agents } from './agents.js';
import { Api } from './api.js';
import { Cleanup } from './cleanup.js';
import { Fixtures, NAME, Skipped } from './fixtures.js';
import { measure } from './measure.js';
import { memoryOf } from './memory.js';
import { Northbound } from './northbound.js';
import { Progress } from './progress.js';
import { Projects } from './projects.js';
import type { Report, Result } from './report.js';
import { RoutedNetworks } from './routed-networks.js';
import type { Settings } from './settings.js';
import { WORKLOADS, type Context, type Workload } from './workloads.js';

/** Runs the chosen workloads one after another, and removes what they made, also when `stop` cuts the run short. */
export async function runBenchmark(settings: Settings, stop: AbortSignal): Promise<Report> {
  const client = `${availableParallelism()} cores of ${cpus()[0]?.model ?? 'unknown make'}, Node ${process.version}`;
  const report: Report = { url: settings.url, date: new Date().toISOString(), client, results: [], leftovers: [] };
  const progress = new Progress();
  const api = new Api(settings.url, process.env);
  try {
    // A wrong URL, password or process should show now, and not after minutes of work.
    await api.list('networks', `name=${NAME}`);
    if (settings.pid) memoryOf(settings.pid);
    await using northbound = settings.northbound ? await Northbound.connect(settings.northbound) : undefined;
    await using cleanup = new Cleanup(report.leftovers);
    const fixtures = new Fixtures(api, settings, progress, stop, cleanup);
    if (settings.raiseQuotas) await fixtures.raiseQuotas();
    const { configFile, keepRouters } = settings;
    const agents = configFile ? await Agents.start(api, configFile, cleanup, keepRouters) : undefined;
    const routed = agents && new RoutedNetworks(api, agents, fixtures, settings, progress, stop, cleanup);
    const projects = new Projects(api, fixtures, settings, progress, stop, cleanup);
    const shared = { api, settings, fixtures, projects, routed, northbound, cleanup };
    for (const workload of chosen(settings)) {
      if (stop.aborted) break;
      report.results.push(await runWorkload(workload, shared, progress, stop));
    }
    if (settings.pid) report.memory = memoryOf(settings.pid);
    progress.begin('Cleaning up');
  } finally {
    progress.clear();
    await api.close();
  }
  return report;
}

function chosen({ only, skip }: Settings): Workload[] {
  return WORKLOADS.filter(({ name }) => (only?.includes(name) ?? true) && !skip?.includes(name));
}

async function runWorkload(
  workload: Workload,
  shared: Omit<Context, 'bounds'>,
  progress: Progress,
  stop: AbortSignal,
): Promise<Result> {
  const { settings, northbound } = shared;
  const { name, concurrent = false } = workload;
  const result = { name, title: workload.title(settings), concurrent };
  const bounds = {
    count: settings.count ?? workload.count,
    seconds: settings.seconds,
    clients: concurrent ? settings.clients : 1,
  };
  progress.begin(result.title);
  await using cleanup = shared.cleanup.nested();
  try {
    const { step, count = bounds.count } = await workload.prepare({ ...shared, cleanup, bounds });
    const measurement = await measure({ ...bounds, count }, step, stop, (done) =>
      progress.show(`${done} of at most ${count}`),
    );
    return { ...result, ...measurement, northbound: await northbound?.takeAudit() };
  } catch (error) {
    if (error instanceof Skipped) return { ...result, skipped: error.message, failures: [] };
    return { ...result, failures: [messageOf(error)] };
  }
}
