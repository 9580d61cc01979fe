import { Locks } from '@deuteron/model';
import type { Transaction } from '@deuteron/platform/database';
import { BadRequest } from '@deuteron/platform/rest';
import { IntOption } from '@deuteron/platform/runtime';
import { Min } from 'class-validator';

type LimitName<Options> = keyof Options & `max_${string}`;

const countedBy = new Map<string, string>();

/** Declares a limit in a subclass of `Limits`. `counted` says what it counts, as in "fixed IPs on a port". */
export function LimitOption(counted: string): (prototype: Limits, name: string) => void {
  return (prototype, name) => {
    countedBy.set(name, counted);
    IntOption(`The most ${counted}.`)(prototype, name);
    Min(1)(prototype, name);
  };
}

/** Options in `[deuteron]` that bound what no quota does. Each is the same for every project. */
export abstract class Limits {
  /** Refuses a total above the limit, unless it was as high `before`: what is too large already may stay or shrink. */
  check(name: LimitName<this>, total: number, before = 0): void {
    const limit = this[name] as number;
    if (total <= limit || total <= before) return;
    throw new BadRequest(
      `There may be at most ${limit} ${countedBy.get(name) ?? name}, and this would make ${total}: ` +
        `use fewer, or ask an operator to raise [deuteron] ${name}.`,
    );
  }

  /** For a limit on a project's total, before `added` more are stored. `count` runs under a lock on that total. */
  async checkInProject(
    tx: Transaction,
    name: LimitName<this>,
    projectId: string | null,
    added: number,
    count: () => Promise<number>,
  ): Promise<void> {
    if (added <= 0) return;
    this.check(name, added + (await tx.lock(Locks.named(`${name} ${projectId ?? ''}`), count)));
  }
}
