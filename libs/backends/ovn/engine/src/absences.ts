/**
 * Which chassis are missing from Southbound and still expected back. It is told when time passes, so its answers change
 * only at moments that its owner knows of.
 */
export class Absences {
  /** The UUID of each chassis's row, by its name. */
  #present: ReadonlyMap<string, string> = new Map();
  readonly #secondsLeft = new Map<string, number>();
  /** For the chassis that were already missing when this process started. Their grace period begins anew. */
  #secondsLeftOfUnseen: number;
  /** Rows that an operator has deleted, and that the replica still shows. */
  readonly #deletedRows = new Set<string>();
  readonly #fullPeriod: number;

  constructor(graceSeconds: number) {
    // The first of the seconds that are counted may be nearly over.
    this.#fullPeriod = graceSeconds > 0 ? graceSeconds + 1 : 0;
    this.#secondsLeftOfUnseen = this.#fullPeriod;
  }

  awaits(name: string): boolean {
    return !this.#present.has(name) && (this.#secondsLeft.get(name) ?? this.#secondsLeftOfUnseen) > 0;
  }

  update(present: ReadonlyMap<string, string>): void {
    for (const [name, uuid] of this.#present) {
      if (!present.has(name)) this.#secondsLeft.set(name, this.#deletedRows.delete(uuid) ? 0 : this.#fullPeriod);
    }
    for (const name of present.keys()) this.#secondsLeft.delete(name);
    this.#present = present;
  }

  /** Stops waiting for a chassis that an operator has deleted, unless it has registered again with another row. */
  release(name: string, deletedRow: string | undefined): void {
    const row = this.#present.get(name);
    if (row === undefined) this.#secondsLeft.set(name, 0);
    else if (row === deletedRow) this.#deletedRows.add(row);
  }

  /** Returns whether a grace period has ended. */
  passSecond({ alsoForUnseen }: { alsoForUnseen: boolean }): boolean {
    let hasEnded = alsoForUnseen && --this.#secondsLeftOfUnseen === 0;
    for (const [name, seconds] of this.#secondsLeft) {
      this.#secondsLeft.set(name, seconds - 1);
      hasEnded ||= seconds === 1;
    }
    return hasEnded;
  }
}
