import type { Difference, Entry } from './row-change.js';

/** Finds the keys of a row's map by a term, such as a word of their values. Few entries may share one term. */
export class EntryIndex {
  readonly #keys = new Map<string, readonly string[]>();

  constructor(private readonly termsOf: (key: string, value: string) => Iterable<string>) {}

  get(uuid: string, term: string): readonly string[] {
    return this.#keys.get(uuid + term) ?? [];
  }

  update(uuid: string, { added, removed }: Difference<Entry>): void {
    for (const [key, value] of removed) {
      for (const term of this.termsOf(key, String(value))) {
        const left = this.get(uuid, term).filter((other) => other !== key);
        if (left.length > 0) this.#keys.set(uuid + term, left);
        else this.#keys.delete(uuid + term);
      }
    }
    for (const [key, value] of added) {
      for (const term of this.termsOf(key, String(value)))
        this.#keys.set(uuid + term, this.get(uuid, term).concat(key));
    }
  }
}
