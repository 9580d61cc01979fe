/** `<kind>:<id>` names one object's rows. `<kind>+:<id>` also covers its dependents, and is expanded on arrival. */
export type Key = string;

export function keyOf(kind: string, id: string): Key {
  return `${kind}:${id}`;
}

export function parseKey(key: Key): { kind: string; id: string; withDependents: boolean } {
  const [, kind = '', plus, id = ''] = /^(\w+)(\+)?:(.*)$/s.exec(key) ?? [];
  return { kind, id, withDependents: plus !== undefined };
}

/** Why a key is translated, from the weakest mandate to the strongest. */
const CAUSES = [
  'sweep', // a full comparison reached it
  'drift', // someone else changed its rows
  'follow', // something that it depends on changed
  'stale', // its recorded revision is behind
  'change', // SQL committed a change to it, perhaps its deletion
  'operator', // an operator asked for it, whatever it takes
] as const;
export type Cause = (typeof CAUSES)[number];

/** Keys with the strongest cause of each. */
export type Work = ReadonlyMap<Key, Cause>;

export function workOf(keys: Iterable<Key>, cause: Cause): Map<Key, Cause> {
  return new Map(Array.from(keys, (key) => [key, cause]));
}

export function addWork(work: Map<Key, Cause>, key: Key, cause: Cause): void {
  const earlier = work.get(key);
  if (!earlier || CAUSES.indexOf(cause) > CAUSES.indexOf(earlier)) work.set(key, cause);
}
