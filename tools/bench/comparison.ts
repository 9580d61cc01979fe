// Sets two runs side by side.
import type { Figures } from './measure.js';
import { digits, megabytes, ms, problems, rate, table, type Report } from './report.js';

export interface Speedup {
  title: string;
  /** Of rates for a workload with many clients, and of medians for the rest. */
  ratio: number;
  concurrent: boolean;
  before: Figures;
  after: Figures;
}

export function speedups(baseline: Report, candidate: Report): Speedup[] {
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

export function comparison(baseline: Report, candidate: Report): string {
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
