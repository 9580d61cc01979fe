// `npm run bench:growth`: what the size of a cloud does to the cost of its requests. docs/performance.md describes it.
import 'reflect-metadata';
import { rm, writeFile } from 'node:fs/promises';
import { cpus, loadavg } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf } from '@deuteron/platform/runtime';
import { Command, InvalidArgumentError, Option } from 'commander';
import { Progress } from '../bench/progress.js';
import { claim } from '../cloud/claim.ts';
import { startAll } from '../cloud/daemon.ts';
import { rabbitMqIn } from '../cloud/rabbitmq.ts';
import { build, ROOT } from '../cloud/workspace.ts';
import { KeptCloud } from './kept-cloud.js';
import { longLists } from './long-lists.js';
import { figure, table, whole } from './markdown.js';
import { PORTS_PER_PROJECT } from './population.js';
import { peakMegabytes } from './processes.js';
import { requestsByFullness, requestsBySize } from './requests.js';
import { subjectIn } from './subject.js';
import { throughput } from './throughput.js';
import { requestsDuringComparison, startServices } from './translator.js';

const PARTS = ['requests', 'addresses', 'lists', 'throughput', 'comparison'] as const;

interface Flags {
  state: string;
  small: number;
  large: number;
  samples: number;
  only?: string[];
  rebuild?: boolean;
}

function between(least: number, most: number, step: number) {
  return (text: string): number => {
    const value = Number(text);
    if (/^\d+$/.test(text) && value >= least && value <= most && value % step === 0) return value;
    throw new InvalidArgumentError(`Expected ${least} to ${most}, in steps of ${step}.`);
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

  const open = async (ports: number, addressSpaces: boolean) => {
    const kept = await KeptCloud.prepare({ state, ports, addressSpaces, rebuild: flags.rebuild }, bus.rabbitmq);
    running.defer(() => kept.stop());
    await kept.open(progress, stop);
    progress.begin(`Starting the cloud of ${ports} ports`);
    return { ...(await startServices(kept, stop)), ...(await subjectIn(kept)) };
  };
  const [small, large] = [await open(flags.small, false), await open(flags.large, true)];

  const rounds = { count: flags.samples, stop };
  const measurements = {
    requests: () => requestsBySize(small, large, rounds),
    addresses: () => requestsByFullness(large, rounds),
    comparison: () => requestsDuringComparison(large, stop),
    lists: () => longLists([small, large]),
    throughput: () => throughput(large, bus.daemon, stop),
  };
  const sections: string[] = [];
  const report = (section: string) => {
    progress.clear();
    console.log(`${section}\n`);
    sections.push(section);
  };
  for (const part of PARTS.filter((each) => flags.only?.includes(each) ?? true)) {
    progress.begin(part);
    report(await measurements[part]());
  }
  const starts = [small, large].map(({ kept, readySeconds, cpuSeconds }) => [
    `${whole(kept.plan.ports)} ports`,
    figure(readySeconds),
    figure(cpuSeconds),
    ...[
      kept.cloud.service('ovn-translator'),
      kept.cloud.service('port-status'),
      kept.cloud.ovn.northbound.members[0],
    ].map((daemon) => whole(peakMegabytes(daemon))),
  ]);
  const peaks = ['Translator', '`port-status`', 'Northbound'].map((name) => `${name}, peak MB`);
  report(table(['Cloud', 'Translator ready, s', 'Its start and first comparison, CPU s', ...peaks], starts));
  report(
    `${cpus().length} cores of ${String(cpus()[0]?.model)}, load ${figure(loadavg()[1] ?? 0)}, Node ${process.version}; ovn-northd stopped.`,
  );
  await writeFile(join(state, 'report.md'), `${sections.join('\n\n')}\n`);
}

const size = between(2 * PORTS_PER_PROJECT, 500_000, PORTS_PER_PROJECT);
const flags = new Command('npm run bench:growth --')
  .description('Time the same requests in a small cloud and a large one, which are built once and kept.')
  .option('--state <folder>', 'where the clouds and the report are kept', join(ROOT, '.state/growth'))
  .option('--small <ports>', 'the size of the smaller cloud', size, 5000)
  .option('--large <ports>', 'the size of the larger cloud', size, 50_000)
  .option('--samples <n>', 'times that each request is timed in each cloud', between(1, 10_000, 1), 200)
  .addOption(new Option('--only <parts...>', 'measure only these').choices(PARTS))
  .option('--rebuild', 'build the clouds again')
  .parse()
  .opts<Flags>();

const interruption = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interruption.abort(new Error('interrupted')));
await run(flags, interruption.signal).catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
