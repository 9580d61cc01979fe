import { MAX_SEGMENT_ID, type IdRange } from '@deuteron/model';

type Range = Pick<IdRange, 'minimum' | 'maximum'>;

export function isWithin(ranges: readonly Range[], id: number): boolean {
  return ranges.some(({ minimum, maximum }) => minimum <= id && id <= maximum);
}

function* freeIds(ranges: readonly Range[], taken: Set<number>): Generator<number, undefined> {
  for (const { minimum, maximum } of ranges) {
    for (let id = minimum; id <= maximum; id++) {
      if (taken.has(id)) continue;
      taken.add(id);
      yield id;
    }
  }
}

/** A segment keeps its id, unless an earlier one has it or it is too large. Then it gets the lowest free one, if any. */
export function chooseGeneveIds<Segment extends { segmentation_id: number | null }>(
  segments: readonly Segment[],
  inUse: readonly number[],
  ranges: readonly Range[],
): { segment: Segment; vni: number | undefined }[] {
  const taken = new Set(inUse);
  const kept = segments.map(({ segmentation_id: id }) => {
    if (id === null || id > MAX_SEGMENT_ID.geneve || taken.has(id)) return undefined;
    taken.add(id);
    return id;
  });
  const free = freeIds(ranges, taken);
  return segments.map((segment, index) => ({ segment, vni: kept[index] ?? free.next().value }));
}
