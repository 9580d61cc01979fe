import type { Latency, Timings } from './timings.js';

const threeDigits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

export const figure = (value: number) => threeDigits.format(value);
export const whole = (value: number) => Math.round(value).toLocaleString('en');
export const latency = ({ median, p99 }: Latency) => `${figure(median)} (${figure(p99)})`;

export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const rule = head.map((_, column) => (column === 0 ? '---' : '---:'));
  return [head, rule, ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** The same works under two conditions, and the ratio of one of their quantiles. */
export function sideBySide(head: [string, string], base: Timings, other: Timings, by: keyof Latency): string {
  return table(
    ['Median (p99), ms', ...head, `Ratio of ${by}s`],
    base.works.map((work) => {
      const [before, after] = [base.of(work), other.of(work)];
      return [work, latency(before), latency(after), (after[by] / before[by]).toFixed(2)];
    }),
  );
}
