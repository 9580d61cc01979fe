import { int, refine, type Type } from '@deuteron/platform/rest';

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

/** A count that is written to JSON with all its digits: a /64 has more addresses than a double counts exactly. */
export class WideInt {
  constructor(readonly value: bigint) {}

  toJSON(): unknown {
    return JSON.rawJSON(this.value.toString());
  }
}

export function wideInt(): Type<WideInt> {
  const type = refine(int(0, Number.MAX_SAFE_INTEGER), (value) => new WideInt(BigInt(value)));
  return { ...type, schema: { type: 'integer', minimum: 0 } };
}
