/** Whether any service's memory keeps growing while the cloud's size does not. */
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../../cloud/wait.ts';
import { type Bench, newCloud } from '../bench.js';
import { liveHeapMegabytes } from '../inspector.js';
import { figure, table, whole } from '../markdown.js';
import { residentMegabytes } from '../processes.js';
import { steadily } from '../steady-load.js';
import { shortProject } from './short-project.js';
import { beatAsVpnAgent, startNova, VPN_AGENT } from './stand-ins.js';
import { trendOf } from './trend.js';

const PACE = { intervalMs: 2500, most: 4 };
/** Each takes a full collection in every service. */
const SAMPLES = { least: 4, most: 40, aMinute: 4 };
/** The resident set moves more by itself, with V8's and the allocator's spare pages. */
const TOLERANCE = { heap: 0.01, resident: 0.02 };

function trendCells(samples: readonly number[], tolerance: number): string[] {
  const { quarters, keepsGrowing } = trendOf(samples, tolerance);
  return [quarters.map((megabytes) => megabytes.toFixed(1)).join(', '), keepsGrowing ? '**yes**' : 'no'];
}

export async function mixedRun(bench: Bench): Promise<void> {
  await using running = new AsyncDisposableStack();
  const nova = await startNova(running);
  const site = await newCloud(bench, 'mixed', running, { nova: { auth_type: 'none', endpoint_override: nova.url } });
  const { cloud } = site.kept;
  const { northd } = cloud.ovn;
  await northd.start();
  await beatAsVpnAgent(cloud);
  await eventually(() => site.admin.show('agents', VPN_AGENT));
  const countPorts = async () => whole((await site.admin.list('ports', 'fields=id')).length);
  const countRequests = () => cloud.service('api-gateway').metric('deuteron_api_request_duration_seconds_count');
  const [portsBefore, requestsBefore] = [await countPorts(), await countRequests()];

  let [projects, northdCrashes] = [0, 0];
  const live = async () => {
    projects++;
    if (northd.state === 'crashed') {
      northdCrashes++;
      await northd.launch();
    }
    await beatAsVpnAgent(cloud);
    await shortProject(site);
  };
  const series = cloud.services.map((service) => ({ service, heap: [] as number[], resident: [] as number[] }));
  bench.progress.begin(`A mixed run of ${bench.minutes} minutes`);
  const samples = Math.min(SAMPLES.most, Math.max(SAMPLES.least, Math.round(bench.minutes * SAMPLES.aMinute)));
  const began = performance.now();
  const failures = await steadily(PACE, live, async () => {
    for (let sample = 1; sample <= samples; sample++) {
      const due = began + (sample * bench.minutes * 60_000) / samples;
      await sleep(Math.max(0, due - performance.now()), null, { signal: bench.stop });
      bench.progress.show(`sample ${sample} of ${samples}`);
      for (const { service, heap, resident } of series) {
        if (service.state === 'crashed') throw new Error(`${service.name} crashed; see ${service.logFile}`);
        resident.push(residentMegabytes(service));
        heap.push(await liveHeapMegabytes(service));
      }
    }
  });

  const head = ['Live heap', 'Resident'].flatMap((kind) => [`${kind} by quarter, MB`, 'Keeps growing']);
  const rows = series.map(({ service, heap, resident }) => [
    `\`${service.name}\``,
    ...trendCells(heap, TOLERANCE.heap),
    ...trendCells(resident, TOLERANCE.resident),
  ]);
  bench.report(table(['Service', ...head], rows));
  const requests = whole((await countRequests()) - requestsBefore);
  bench.report(
    `${figure((performance.now() - began) / 60_000)} minutes, ${samples} samples: ${whole(projects)} projects, of which ${failures.length} failed; ${requests} requests; ` +
      `${whole(nova.events)} events for Nova; ${northdCrashes} restarts of ovn-northd. ` +
      `The cloud had ${portsBefore} ports before, and ${await countPorts()} after.`,
  );
  if (failures.length > 0) {
    bench.report(`**Failed:** the first project that failed: ${String(failures[0])}`);
    process.exitCode = 1;
  }
}
