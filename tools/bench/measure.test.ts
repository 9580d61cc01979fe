import { chart } from './chart.js';
import { comparison, medianOf, speedups } from './comparison.js';
import { measure, summarize } from './measure.js';
import { isSound } from './report.js';

const never = new AbortController().signal;
const ignore = () => undefined;

describe('figures', () => {
  it('leave out the warm-up, and the untimed work of a lone client', () => {
    const samples = Array.from({ length: 100 }, (_, n) => ({
      ms: n < 10 ? 900 : n === 99 ? 100 : 10,
      endedMs: n * 100,
    }));

    expect(summarize(samples, { seconds: 10, clients: 1 })).toEqual({
      samples: 90,
      median_ms: 10,
      p99_ms: 100,
      per_second: (90 / 990) * 1000,
    });
  });

  it('keep every sample of a slow server, and rate concurrent clients by the clock', () => {
    const samples = Array.from({ length: 20 }, () => ({ ms: 4000, endedMs: 4000 }));

    expect(summarize(samples, { seconds: 10, clients: 20 })).toMatchObject({ samples: 20, per_second: 5 });
  });
});

describe('a measurement', () => {
  it('runs each step once, and takes no sample from one that fails afterwards', async () => {
    const seen = [];
    const step = async (stopwatch, index) => {
      await stopwatch.time(async () => seen.push(index));
      if (index === 3) throw new Error('wrong reply');
    };

    expect(await measure({ count: 8, seconds: 60, clients: 3 }, step, never, ignore)).toMatchObject({
      figures: { samples: 7 },
      failures: ['wrong reply'],
    });
    expect(seen).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
  });

  it('gives up on a server that keeps failing', async () => {
    const step = () => Promise.reject(new Error('503'));

    expect(await measure({ count: 1000, seconds: 60, clients: 1 }, step, never, ignore)).toEqual({
      failures: ['503', '503', '503'],
    });
  });
});

it('takes the median of several runs, and hides the failures of none', () => {
  const run = (per_second, pss_mb, failures = []) => ({
    results: [{ title: 'Many', concurrent: true, failures, figures: per_second && { per_second } }],
    leftovers: [],
    memory: { pss_mb },
  });

  expect(medianOf([run(undefined, 500, ['503']), run(90, 300), run(5, 100), run(20, 400)])).toMatchObject({
    results: [{ title: 'Many', failures: ['503'], figures: { per_second: 20 } }],
    memory: { pss_mb: 350 },
  });
});

it('compares like with like: rates for many clients, medians for one', () => {
  const result = (title, concurrent, median_ms, per_second) => ({
    title,
    concurrent,
    failures: [],
    figures: { median_ms, p99_ms: 1, per_second },
  });
  const run = (pss_mb, ...results) => ({ results, leftovers: [], memory: { pss_mb } });
  const slow = run(1000, result('One', false, 400, 1), result('Many', true, 1, 5), result('List 10', false, 1, 1));
  const fast = run(500, result('One', false, 20, 1), {
    ...result('Many', true, 1, 150),
    northbound: { missing: ['port p'] },
  });
  const text = comparison(slow, fast);

  expect(text).toMatch(/One +400 ms +20 ms +20x/);
  expect(text).toMatch(/Many +5\/s +150\/s +30x/);
  expect(text).toMatch(/1,000 MB +500 MB +0.5 of it/);
  expect(text).toContain('List 10: not measured in both runs');
  expect(text).toContain('Candidate: Many: 1 acknowledged but not in Northbound, first: port p');
  expect([isSound(slow), isSound(fast)]).toEqual([true, false]);
  const bars = chart(speedups(slow, fast)).matchAll(/(\w+)<\/text>\n<rect [^>]* width="(\d+)"/g);
  expect(Array.from(bars, ([, title, width]) => `${title} ${width}`)).toEqual(['One 267', 'Many 400']);
});
