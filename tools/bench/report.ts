import { readFileSync } from 'node:fs';
import { messageOf } from '@deuteron/platform/runtime';
import type { Measurement } from './measure.js';
import type { Memory } from './memory.js';
import type { Audit } from './northbound.js';

export interface Result extends Measurement {
  name: string;
  /** Includes the sizes, so that only like is compared with like. */
  title: string;
  concurrent: boolean;
  skipped?: string;
  northbound?: Audit;
}

export interface Outcome {
  results: Result[];
  memory?: Memory;
  /** What the run made and could not remove. */
  leftovers: string[];
}

export interface Report extends Outcome {
  url: string;
  date: string;
  client: string;
}

export const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
export const ms = (value: number) => `${digits.format(value)} ms`;
export const rate = (value: number) => `${digits.format(value)}/s`;
export const megabytes = ({ pss_mb }: Memory) => `${digits.format(pss_mb)} MB`;

export function readReport(path: string): Report {
  try {
    const report = JSON.parse(readFileSync(path, 'utf8')) as Partial<Report> | null;
    if (Array.isArray(report?.results) && Array.isArray(report.leftovers)) return report as Report;
    throw new Error('it has no results');
  } catch (error) {
    throw new Error(`${path} is not a file that --json wrote: ${messageOf(error)}`, { cause: error });
  }
}

export function isSound(report: Report): boolean {
  return problems(report).length === 0;
}

export function problems({ results, leftovers }: Outcome): string[] {
  const some = (title: string, what: string, cases: string[] = []) =>
    cases.slice(0, 1).map((first) => `${title}: ${cases.length} ${what}, first: ${first}`);
  return [
    ...results.flatMap(({ title, failures, northbound }) => [
      ...some(title, 'failed', failures),
      ...some(title, 'acknowledged but not in Northbound', northbound?.missing),
    ]),
    ...leftovers.map((leftover) => `Left behind: ${leftover}`),
  ];
}

export function summary(report: Report): string {
  const { results, memory } = report;
  const rows = results.flatMap(({ title, figures }) =>
    figures
      ? [[title, String(figures.samples), ms(figures.median_ms), ms(figures.p99_ms), rate(figures.per_second)]]
      : [],
  );
  const checked = results.reduce((sum, { northbound }) => sum + (northbound?.checked ?? 0), 0);
  return [
    table([['Work', 'Samples', 'Median', 'p99', 'Rate'], ...rows]),
    '',
    ...(memory ? [`Memory: ${megabytes(memory)} (PSS) in ${memory.processes} processes`] : []),
    ...(checked > 0 ? [`Writes checked against Northbound: ${checked}`] : []),
    ...results.flatMap(({ title, skipped }) => (skipped ? [`${title}: skipped, ${skipped}`] : [])),
    ...problems(report),
  ]
    .join('\n')
    .trimEnd();
}

export function table(rows: string[][]): string {
  const width = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const pad = (cell: string, column: number) => (column === 0 ? cell.padEnd(width(0)) : cell.padStart(width(column)));
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
