import type { ChangeKind } from '@deuteron/model';

/** `<kind>:<id>` names one object's rows. `<kind>+:<id>` also covers its dependents, and is expanded on arrival. */
export type Key = string;

/** The kinds that transactions name, and those that only the translation derives. */
export type KindName = ChangeKind | 'cloud' | 'dns' | 'external_ports' | 'gateway_bfd';

/** A key that the code has built. One that arrives in a message may be of any kind. */
export type KnownKey = `${KindName}:${string}`;

export function keyOf(kind: KindName, id: string): KnownKey {
  return `${kind}:${id}`;
}

export function hasKind(key: Key, kind: KindName): boolean {
  return parseKey(key).kind === kind;
}

export function parseKey(key: Key): { kind: string; id: string; withDependents: boolean } {
  const [, kind = '', plus, id = ''] = /^(\w+)(\+)?:(.*)$/s.exec(key) ?? [];
  return { kind, id, withDependents: plus !== undefined };
}

/** Why a key is translated, from the cause that permits least to the one that permits most. */
const CAUSES = [
  'sweep', // a full comparison reached it
  'drift', // someone else changed its rows
  'follow', // something that it depends on changed
  'stale', // its recorded revision is behind
  'change', // SQL committed a change to it, perhaps its deletion
  'operator', // an operator asked for it, so orphans are deleted and revisions lowered
] as const;
export type Cause = (typeof CAUSES)[number];

/** Keys with the strongest cause of each. */
export type Work = ReadonlyMap<Key, Cause>;

export function workOf(keys: Iterable<Key>, cause: Cause): Map<Key, Cause> {
  return new Map(Array.from(keys, (key) => [key, cause]));
}

export function strongerCause(one: Cause, other: Cause): Cause {
  return CAUSES.indexOf(other) > CAUSES.indexOf(one) ? other : one;
}

export function addWork(work: Map<Key, Cause>, key: Key, cause: Cause): void {
  work.set(key, strongerCause(work.get(key) ?? cause, cause));
}
