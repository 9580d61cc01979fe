// `npm run bench:growth`: what the size of a cloud does to the cost of its requests. docs/performance.md describes it.
import 'reflect-metadata';
import { writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { cpus, loadavg } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf } from '@deuteron/platform/runtime';
import { Command, InvalidArgumentError, Option } from 'commander';
import { Progress } from '../bench/progress.js';
import { claim } from '../cloud/claim.ts';
import { startAll } from '../cloud/daemon.ts';
import { rabbitMqIn } from '../cloud/rabbitmq.ts';
import { build, ROOT } from '../cloud/workspace.ts';
import type { Bench } from './bench.js';
import { KeptCloud } from './kept-cloud.js';
import { figure } from './markdown.js';
import { mixedRun } from './mixed/mixed-run.js';
import { noisyNeighbour } from './noise/noisy-neighbour.js';
import { PORTS_PER_PROJECT } from './population.js';
import { oneMoreItem } from './shapes/one-more-item.js';
import { compareSizes, SIZE_PARTS, type Sizes } from './sizes.js';
import { startServices } from './translator.js';

/** Each of these has a new cloud to itself. */
const OTHER_PARTS = { noise: noisyNeighbour, shapes: oneMoreItem, mixed: mixedRun };
const PARTS = [...SIZE_PARTS, ...Object.keys(OTHER_PARTS)];

interface Flags extends Sizes, Pick<Bench, 'samples' | 'scale' | 'minutes'> {
  state: string;
  only?: string[];
  profile?: true;
}

function between(least: number, most: number, step: number) {
  return (text: string): number => {
    const value = Number(text);
    if (/^\d+$/.test(text) && value >= least && value <= most && value % step === 0) return value;
    throw new InvalidArgumentError(`Expected ${least} to ${most}, in steps of ${step}.`);
  };
}

function upTo(most: number) {
  return (text: string): number => {
    if (Number(text) > 0 && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Expected a number above 0, and at most ${most}.`);
  };
}

async function run(flags: Flags, stop: AbortSignal): Promise<void> {
  const state = resolve(flags.state);
  await claim(state, `Another run is under way in ${state}.`);
  await using running = new AsyncDisposableStack();
  const progress = new Progress();
  // Nobody reads the notifications, so each run begins with a new broker.
  await rm(join(state, 'broker'), { recursive: true, force: true });
  const bus = await rabbitMqIn(join(state, 'broker'));
  for (const daemon of [bus.epmd, bus.daemon]) running.defer(() => daemon.kill());
  await bus.epmd.start();
  await startAll([bus.daemon, { start: build }]);

  const sections: string[] = [];
  const bench: Bench = {
    ...flags,
    broker: bus.daemon,
    profiles: flags.profile && join(state, 'profiles'),
    progress,
    stop,
    async open(plan, stack) {
      const kept = await KeptCloud.prepare({ state, ...plan }, bus.rabbitmq);
      stack.defer(() => kept.stop());
      await kept.open(progress, stop);
      progress.begin(`Starting the cloud of ${plan.ports} ports`);
      return { kept, ...(await startServices(kept, stop)) };
    },
    report(section) {
      progress.clear();
      console.log(`${section}\n`);
      sections.push(section);
      writeFileSync(join(state, 'report.md'), `${sections.join('\n\n')}\n`);
    },
  };
  const chosen = (part: string) => flags.only?.includes(part) ?? part !== 'mixed';
  const sizeParts = SIZE_PARTS.filter(chosen);
  if (sizeParts.length > 0) await compareSizes(bench, flags, sizeParts);
  for (const [part, measure] of Object.entries(OTHER_PARTS)) if (chosen(part)) await measure(bench);
  const machine = `${cpus().length} cores of ${String(cpus()[0]?.model)}, load ${figure(loadavg()[1] ?? 0)}`;
  bench.report(`${machine}, Node ${process.version}. ovn-northd runs only in the mixed run.`);
}

const size = between(2 * PORTS_PER_PROJECT, 500_000, PORTS_PER_PROJECT);
const flags = new Command('npm run bench:growth --')
  .description('Measure what a large cloud, a large object or a busy project does to requests.')
  .option('--state <folder>', 'where the clouds and the report are kept', join(ROOT, '.state/growth'))
  .option('--small <ports>', 'the size of the smaller cloud', size, 5000)
  .option('--large <ports>', 'the size of the larger cloud', size, 50_000)
  .option('--samples <n>', 'times that each request is timed in each cloud', between(1, 10_000, 1), 200)
  .addOption(new Option('--only <parts...>', 'measure only these; by default, all but mixed').choices(PARTS))
  .option('--scale <factor>', 'shrinks noise, shapes and mixed, for a quick trial', upTo(1), 1)
  .option('--minutes <n>', 'the length of the mixed run', upTo(24 * 60), 15)
  .option('--profile', 'keep CPU profiles of the gateway and the translator where a target is missed')
  .option('--rebuild', 'build the clouds again')
  .parse()
  .opts<Flags>();

const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interruption.abort(new Error('interrupted')));
await run(flags, interruption.signal).catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
