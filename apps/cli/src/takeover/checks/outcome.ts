import type { PlanEntry } from '@deuteron/bus';

export interface Outcome {
  /** A note only informs. A warning is a step still to be taken, or a change to expect. A failure stops the takeover. */
  verdict: 'ok' | 'note' | 'warning' | 'failure';
  details: string;
  /** A line for each option, object or server that it concerns. */
  items?: string[];
  plan?: PlanEntry[];
  /** What the plan does to traffic, in plain words. */
  effects?: { meaning: string; objects: number }[];
}

export function ok(details: string): Outcome {
  return { verdict: 'ok', details };
}

/** `verdict` with its items if there are any, and otherwise ok. */
export function listing(verdict: Outcome['verdict'], items: string[], some: string, none: string): Outcome {
  return items.length > 0 ? { verdict, details: some, items } : ok(none);
}
