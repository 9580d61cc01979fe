import type { Cause, Key } from './keys.js';

/** The keys that a batch came across and left for later turns. */
export class Leftovers {
  /** Keys to write by themselves: they are large, did not fit, or have harmed a batch before. */
  readonly separate = new Map<Key, Cause>();
  /** Those of them that are too large for one transaction. */
  readonly large = new Set<Key>();
  /** Related keys, of which there were too many for one batch. */
  readonly overflow = new Map<Key, Cause>();
  readonly #needs = new Map<Key, Key[]>();

  get isEmpty(): boolean {
    return this.separate.size + this.overflow.size === 0;
  }

  /** Notes that whoever waits for `key` also waits for `others`. */
  link(key: Key, others: Key[]): void {
    this.#needs.set(key, others);
  }

  /** These keys and all that they led to, so that a caller waits only for what its own keys have left over. */
  reachedFrom(keys: Iterable<Key>): Set<Key> {
    const reached = new Set(keys);
    for (const key of reached) for (const other of this.#needs.get(key) ?? []) reached.add(other);
    return reached;
  }
}
