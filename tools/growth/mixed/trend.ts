import { quantile } from '../../bench/measure.js';

export interface Trend {
  /** The median of each quarter of the samples. */
  quarters: number[];
  keepsGrowing: boolean;
}

/**
 * The first quarter is warm-up. Memory keeps growing if the third and the fourth each lie more than `tolerance`, a
 * fraction, above the one before. A cache that fills, or a heap that takes one step, therefore does not count.
 */
export function trendOf(samples: readonly number[], tolerance: number): Trend {
  const median = (quarter: number) => {
    const span = samples.slice((samples.length * quarter) / 4, (samples.length * (quarter + 1)) / 4);
    return quantile(
      span.sort((a, b) => a - b),
      0.5,
    );
  };
  const rises = (quarter: number) => median(quarter) > median(quarter - 1) * (1 + tolerance);
  return { quarters: [0, 1, 2, 3].map(median), keepsGrowing: rises(2) && rises(3) };
}
