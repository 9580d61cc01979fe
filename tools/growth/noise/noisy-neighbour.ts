/** What one project's heaviest requests do to another project's ordinary ones. */
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@deuteron/platform/runtime';
import { type Api, ApiError, type Resource } from '../../bench/api.js';
import { repeat } from '../../bench/measure.js';
import { type Bench, newCloud, scaled, type Site, unlessFailed } from '../bench.js';
import { type CpuRow, cpuTable, cpuUse, keepProfiles } from '../cpu.js';
import { figure, latency, table, whole } from '../markdown.js';
import { projectId } from '../population.js';
import { steadily } from '../steady-load.js';
import { named } from '../subject.js';
import { Timings } from '../timings.js';
import { type Noise, noises } from './noises.js';

const MOST_TIMES_QUIET = 5;
const PACE = { intervalMs: 80, most: 32 };
const WARM_UP_PORTS = 200;
const QUIET_MS = 12_000;
/** A noise is repeated for this long, to give the bystander enough samples. */
const NOISY_MS = 6000;
const SHORTEST_MS = 1000;
const MOST_ROUNDS = 100;
const FIRST_NOISY_PROJECT = 1000;
const REQUEST = 'request';

/** A request that fails is timed too. */
async function lifeOfAPort(member: Api, network: Resource, timings: Timings): Promise<void> {
  const time = async <T>(send: () => Promise<T>): Promise<T> => {
    const [outcome] = await timings.time(REQUEST, () => Promise.allSettled([send()]));
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  };
  const { id } = await time(() => member.create('ports', { network_id: network.id }));
  await time(() => member.show('ports', id));
  await time(() => member.delete('ports', id));
}

/** Builds a noise in a project of its own. Its `run` says how that project's requests ended. */
async function prepare(bench: Bench, site: Site, noise: Noise, project: string) {
  const member = site.kept.client(project);
  const outcomes: string[] = [];
  const attempt = async (method: string, path: string, body?: object) => {
    bench.stop.throwIfAborted();
    try {
      const reply = await member.send(method, path, body);
      outcomes.push('succeeded');
      return reply;
    } catch (error) {
      outcomes.push(error instanceof ApiError ? `got ${error.status}` : 'got no answer');
      return undefined;
    }
  };
  const round = await noise.prepare({ ...site, projectId: project, member, attempt });
  const run = async () => {
    const seconds = Math.max(SHORTEST_MS, scaled(bench, NOISY_MS)) / 1000;
    await repeat(
      { count: MOST_ROUNDS, seconds, clients: 1 },
      async () => {
        await round();
      },
      bench.stop,
    );
    // The work of a request that failed can go on after its reply.
    const backlog = await site.kept.delivered(bench.stop).then(
      () => [],
      (error: unknown) => [messageOf(error)],
    );
    bench.stop.throwIfAborted();
    const groups = Map.groupBy(outcomes.splice(0), (outcome) => outcome);
    return [...groups.entries().map(([outcome, { length }]) => `${whole(length)} ${outcome}`), ...backlog].join(', ');
  };
  return { ...noise, run };
}

export async function noisyNeighbour(bench: Bench): Promise<void> {
  const { stop } = bench;
  await using running = new AsyncDisposableStack();
  const site = await newCloud(bench, 'noise', running);
  const { kept } = site;
  const prepared = [];
  for (const [index, noise] of noises((full) => scaled(bench, full)).entries()) {
    const project = projectId(FIRST_NOISY_PROJECT + index);
    prepared.push(await unlessFailed(bench, `Preparing: ${noise.title}`, () => prepare(bench, site, noise, project)));
  }

  const bystander = kept.client(projectId(0));
  const network = await named(bystander, 'networks', 'front');
  const beside = async (title: string, action: () => Promise<string>) => {
    const [timings, began] = [new Timings(), performance.now()];
    let [failures, outcomes]: [string[], string] = [[], ''];
    const cpu = await cpuUse(bench, kept, async () => {
      const life = () => lifeOfAPort(bystander, network, timings);
      failures = await steadily(PACE, life, async () => (outcomes = await action()));
    });
    const seconds = (performance.now() - began) / 1000;
    const cells = [title, outcomes, figure(seconds), whole(timings.countOf(REQUEST)), whole(failures.length)];
    const { p99 } = timings.of(REQUEST);
    return { title, cpu, per: seconds, failures, p99, cells: [...cells, latency(timings.of(REQUEST))] };
  };

  bench.progress.begin('A quiet cloud');
  const warmUp = { count: scaled(bench, WARM_UP_PORTS), seconds: Infinity, clients: 2 };
  await repeat(warmUp, () => lifeOfAPort(bystander, network, new Timings()), stop);
  await kept.delivered(stop);
  const quiet = await beside('Nothing', () =>
    sleep(Math.max(SHORTEST_MS, scaled(bench, QUIET_MS)), '', { signal: stop }),
  );

  const rows = [[...quiet.cells, '', '']];
  const misses: CpuRow[] = [];
  const notes = quiet.failures.slice(0, 1).map((failure) => `- The first failure on the quiet cloud: ${failure}`);
  const toProfile = [];
  for (const noise of prepared.filter((each) => each !== undefined)) {
    const result = await unlessFailed(bench, noise.title, () => beside(noise.title, noise.run));
    if (!result) continue;
    const ratio = result.p99 / quiet.p99;
    const met = ratio < MOST_TIMES_QUIET && result.failures.length === 0;
    rows.push([...result.cells, ratio.toFixed(2), met ? 'met' : '**missed**']);
    if (met) continue;
    misses.push(result);
    toProfile.push(noise);
    notes.push(
      ...result.failures.slice(0, 1).map((failure) => `- The first failure beside "${noise.title}": ${failure}`),
    );
  }
  const head = ['The other project does', 'Its requests', 'Seconds', "Bystander's requests", 'Failed'];
  bench.report(table([...head, 'Median (p99), ms', 'Ratio of p99s', `Under ${MOST_TIMES_QUIET}, none failed`], rows));
  if (notes.length > 0) bench.report(notes.join('\n'));
  if (misses.length > 0) bench.report(cpuTable('CPU, ms a second', [quiet, ...misses]));
  for (const { name, title, run } of bench.profiles ? toProfile : []) {
    await unlessFailed(bench, `Profiling: ${title}`, () => keepProfiles(bench, kept, name, () => beside(title, run)));
  }
}
