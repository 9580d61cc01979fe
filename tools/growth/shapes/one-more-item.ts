/** What one more item costs in a large object, against one of a tenth of its size. */
import { repeat } from '../../bench/measure.js';
import { type Bench, newCloud, scaled, type Site, unlessFailed } from '../bench.js';
import { type CpuRow, cpuTable, cpuUse, keepProfiles } from '../cpu.js';
import { latency, table, whole } from '../markdown.js';
import { projectId } from '../population.js';
import { Timings } from '../timings.js';
import { type AddItem, type Shape, SHAPES } from './shapes.js';

const MOST_TIMES_SMALL = 2;
const WARM_UP = { count: 10, seconds: 1, clients: 1 };
const MEASURING_SECONDS = 6;
/** For each look at where the time went. */
const ALONE = { count: 200, seconds: 2, clients: 1 };
const FIRST_PROJECT = 1000;

interface Side {
  size: number;
  add: AddItem;
}

/** Times only the adding. The item is removed again, so the shape keeps its size. */
async function addAndRemove({ size, add }: Side, timings = new Timings()): Promise<void> {
  const remove = await timings.time(String(size), add);
  await remove();
}

async function explain(bench: Bench, { kept }: Site, shape: Shape, small: Side, large: Side): Promise<void> {
  const alone = (side: Side) => repeat(ALONE, () => addAndRemove(side), bench.stop);
  const rows: CpuRow[] = [];
  for (const side of [small, large]) {
    let per = 0;
    const cpu = await cpuUse(bench, kept, async () => (per = await alone(side)));
    rows.push({ title: `${shape.title}: ${whole(side.size)}`, cpu, per });
  }
  bench.report(cpuTable('CPU to add and remove one, ms', rows));
  await keepProfiles(bench, kept, shape.name, () => alone(large));
}

async function measure(bench: Bench, site: Site, shape: Shape, firstProject: number) {
  const { stop } = bench;
  const build = async (size: number, project: number): Promise<Side> => {
    stop.throwIfAborted();
    return { size, add: await shape.build(site.kept.client(projectId(project)), size, site) };
  };
  const smallSize = scaled(bench, shape.size / 10);
  const [small, large] = [await build(smallSize, firstProject), await build(10 * smallSize, firstProject + 1)];
  await site.kept.delivered(stop);

  // The two take turns, so that whatever else the machine does weighs on both alike.
  const inTurn = (timings?: Timings) => async (round: number) => {
    for (const side of round % 2 === 0 ? [small, large] : [large, small]) await addAndRemove(side, timings);
  };
  const timings = new Timings();
  await repeat(WARM_UP, inTurn(), stop);
  const samples = await repeat({ count: bench.samples, seconds: MEASURING_SECONDS, clients: 1 }, inTurn(timings), stop);
  stop.throwIfAborted();
  const [before, after] = [timings.of(String(small.size)), timings.of(String(large.size))];
  const ratio = after.median / before.median;
  const met = ratio <= MOST_TIMES_SMALL;
  const figures = [whole(small.size), latency(before), whole(large.size), latency(after), whole(samples)];
  return { shape, small, large, met, row: [shape.title, ...figures, ratio.toFixed(2), met ? 'met' : '**missed**'] };
}

export async function oneMoreItem(bench: Bench): Promise<void> {
  await using running = new AsyncDisposableStack();
  const site = await newCloud(bench, 'shapes', running);
  const results = [];
  for (const [index, shape] of SHAPES.entries()) {
    const result = await unlessFailed(bench, shape.title, () => measure(bench, site, shape, FIRST_PROJECT + 2 * index));
    if (result) results.push(result);
  }
  const sides = ['Small', 'Large'].flatMap((side) => [side, 'One more: median (p99), ms']);
  const head = ['Shape', ...sides, 'Samples of each', 'Ratio of medians', `At most ${MOST_TIMES_SMALL}`];
  bench.report(
    table(
      head,
      results.map(({ row }) => row),
    ),
  );
  for (const { shape, small, large } of results.filter(({ met }) => !met)) {
    await unlessFailed(bench, `Explaining: ${shape.title}`, () => explain(bench, site, shape, small, large));
  }
}
