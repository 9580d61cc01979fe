// Sets the runs of two servers side by side.
import type { Figures } from './measure.js';
import { digits, megabytes, ms, problems, rate, table, type Outcome, type Result } from './report.js';

export interface Speedup {
  title: string;
  /** Of rates for a workload with many clients, and of medians for the rest. */
  ratio: number;
  concurrent: boolean;
  before: Figures;
  after: Figures;
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** Several runs of one server as one: each figure is the median of the runs that have it, and every problem is kept. */
export function medianOf(runs: Outcome[]): Outcome {
  const byTitle = Map.groupBy(
    runs.flatMap(({ results }) => results),
    ({ title }) => title,
  );
  const memories = runs.flatMap(({ memory }) => memory ?? []);
  return {
    results: [...byTitle.values()].flatMap((results) => (results[0] ? { ...results[0], ...merged(results) } : [])),
    memory: memories[0] && { ...memories[0], pss_mb: median(memories.map(({ pss_mb }) => pss_mb)) },
    leftovers: runs.flatMap(({ leftovers }) => leftovers),
  };
}

function merged(results: Result[]): Partial<Result> {
  const measured = results.flatMap(({ figures }) => figures ?? []);
  const of = (name: keyof Figures) => median(measured.map((figures) => figures[name]));
  const audits = results.flatMap(({ northbound }) => northbound ?? []);
  return {
    figures: measured[0] && {
      samples: of('samples'),
      median_ms: of('median_ms'),
      p99_ms: of('p99_ms'),
      per_second: of('per_second'),
    },
    failures: results.flatMap(({ failures }) => failures),
    northbound: audits[0] && { ...audits[0], missing: audits.flatMap(({ missing }) => missing) },
  };
}

export function speedups(baseline: Outcome, candidate: Outcome): Speedup[] {
  return baseline.results.flatMap(({ title, concurrent, figures: before }) => {
    const after = candidate.results.find((result) => result.title === title)?.figures;
    if (!before || !after) return [];
    const ratio = concurrent ? after.per_second / before.per_second : before.median_ms / after.median_ms;
    return { title, ratio, concurrent, before, after };
  });
}

function cells({ title, ratio, concurrent, before, after }: Speedup): string[] {
  const headline = ({ per_second, median_ms }: Figures) => (concurrent ? rate(per_second) : ms(median_ms));
  return [title, headline(before), headline(after), `${digits.format(ratio)}x`, ms(before.p99_ms), ms(after.p99_ms)];
}

export function comparison(baseline: Outcome, candidate: Outcome): string {
  const rows = speedups(baseline, candidate).map(cells);
  const titles = new Set([...baseline.results, ...candidate.results].map(({ title }) => title));
  const unmatched = titles.difference(new Set(rows.map(([title]) => title)));
  if (baseline.memory && candidate.memory) {
    const share = digits.format(candidate.memory.pss_mb / baseline.memory.pss_mb);
    rows.push(['Memory (PSS)', megabytes(baseline.memory), megabytes(candidate.memory), `${share} of it`, '', '']);
  }
  return [
    table([['Work', 'Baseline', 'Candidate', 'Faster', 'Baseline p99', 'Candidate p99'], ...rows]),
    '',
    ...[...unmatched].map((title) => `${title}: not measured in both runs`),
    ...problems(baseline).map((problem) => `Baseline: ${problem}`),
    ...problems(candidate).map((problem) => `Candidate: ${problem}`),
  ]
    .join('\n')
    .trimEnd();
}
