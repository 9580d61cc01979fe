import * as fc from 'fast-check';
import { formatRange, portRange } from './port-ranges.js';

const ranges = (max: number) =>
  fc
    .tuple(fc.integer({ min: 1, max }), fc.integer({ min: 1, max }))
    .map((ends) => ({ start: Math.min(...ends), end: Math.max(...ends) }));
const seeded = { seed: 1 };

it('reads back each range that it prints', () => {
  fc.assert(
    fc.property(ranges(65_535), (range) => {
      expect(portRange.parse(formatRange(range))).toEqual(range);
    }),
    seeded,
  );
});

it.each([80, '80', ' 80 ', '80:80'])('reads %j as one port', (value) => {
  expect(portRange.parse(value)).toEqual({ start: 80, end: 80 });
});

it.each(['', '0', '65536', '1:65536', '9:8', '1:', ':1', '1:2:3', '1-2', '1e3', 1.5, [80], null])(
  'refuses %j',
  (value) => {
    expect(() => portRange.parse(value)).toThrow('must be a port');
  },
);
