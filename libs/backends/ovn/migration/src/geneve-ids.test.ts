import { chooseGeneveIds } from './geneve-ids.ts';

it.each([
  ['keeps ids, also outside the ranges', [1, 900], [], [1, 900]],
  ['replaces one that Geneve has', [2], [2], [1]],
  ['takes no id that a later segment keeps', [7, 7, 1], [], [7, 2, 1]],
  ['replaces a GRE key of more than 24 bits', [2 ** 24], [], [1]],
  ['gives none twice where ranges overlap, and none once they are full', [9, 9, 9, 9], [9], [1, 2, 3, undefined]],
])('%s', (_name, ids, inUse, expected) => {
  const segments = ids.map((segmentation_id) => ({ segmentation_id }));
  const ranges = [
    { minimum: 1, maximum: 2 },
    { minimum: 2, maximum: 3 },
  ];

  expect(chooseGeneveIds(segments, inUse, ranges).map(({ vni }) => vni)).toEqual(expected);
});
