import type { Bench } from './bench.js';
import { longLists } from './long-lists.js';
import { figure, table, whole } from './markdown.js';
import { peakMegabytes } from './processes.js';
import { requestsByFullness, requestsBySize } from './requests.js';
import { subjectIn } from './subject.js';
import { throughput } from './throughput.js';
import { requestsDuringComparison } from './translator.js';

export const SIZE_PARTS = ['requests', 'addresses', 'lists', 'throughput', 'comparison'] as const;

export interface Sizes {
  small: number;
  large: number;
  rebuild?: boolean;
}

/** The parts that need the two kept clouds. */
export async function compareSizes(bench: Bench, sizes: Sizes, parts: (typeof SIZE_PARTS)[number][]): Promise<void> {
  const { stop } = bench;
  await using running = new AsyncDisposableStack();
  const open = async (ports: number, addressSpaces: boolean) => {
    const name = `${ports}${addressSpaces ? '-and-16' : ''}`;
    const started = await bench.open({ name, ports, addressSpaces, rebuild: sizes.rebuild }, running);
    return { ...started, ...(await subjectIn(started.kept)) };
  };
  const [small, large] = [await open(sizes.small, false), await open(sizes.large, true)];

  const rounds = { count: bench.samples, stop };
  const measurements = {
    requests: () => requestsBySize(small, large, rounds),
    addresses: () => requestsByFullness(large, rounds),
    comparison: () => requestsDuringComparison(large, stop),
    lists: () => longLists([small, large]),
    throughput: () => throughput(large, bench.broker, stop),
  };
  for (const part of parts) {
    bench.progress.begin(part);
    bench.report(await measurements[part]());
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
  bench.report(table(['Cloud', 'Translator ready, s', 'Its start and first comparison, CPU s', ...peaks], starts));
}
