import { trendOf } from './trend.js';

const series = (megabytes) => Array.from({ length: 40 }, (_, index) => megabytes(index));

it('finds a steady leak', () => {
  expect(
    trendOf(
      series((index) => 100 + index / 5),
      0.01,
    ),
  ).toEqual({
    quarters: [100.8, 102.8, 104.8, 106.8],
    keepsGrowing: true,
  });
});

it.each([
  ['a cache that fills', (index) => 100 + Math.min(index, 20)],
  ['one step', (index) => (index < 30 ? 100 : 120)],
  ['spikes that grow', (index) => (index % 5 === 0 ? 100 + index : 100)],
])('does not take %s for a leak', (_, megabytes) => {
  expect(trendOf(series(megabytes), 0.01).keepsGrowing).toBe(false);
});
