import type { Check, Template } from './check.js';
import type { Subject } from './credentials.js';

/** The object that a rule is asked about. Facts about its parents are under keys such as `network:project_id`. */
export type Target = Readonly<Record<string, unknown>>;

export interface Predicate {
  (target: Target): boolean;
  /** The keys of the target that the answer depends on, so that a caller loads a parent only when it matters. */
  readonly reads: ReadonlySet<string>;
}

/** What is left of a rule once the caller is known: the answer, or a question about the target. */
export type Decision = boolean | Predicate;

/** Among a predicate's `reads` if it sends the whole target to another server. */
export const WHOLE_TARGET = '*';

/** How the checks that reach beyond one rule are settled. */
export interface Surroundings {
  decideRule(name: string): Decision;
  askServer(url: string, target: Target): boolean;
}

export function holds(decision: Decision, target: Target): boolean {
  return typeof decision === 'boolean' ? decision : decision(target);
}

/** Settles all of a check that depends on the caller alone. */
export function decide(check: Check, subject: Subject, around: Surroundings): Decision {
  switch (check.kind) {
    case 'all':
    case 'any':
      return combine(
        check.kind,
        check.checks.map((part) => decide(part, subject, around)),
      );
    case 'not':
      return negate(decide(check.check, subject, around));
    case 'rule':
      return around.decideRule(check.name);
    case 'remote':
      return predicate([WHOLE_TARGET], (target) => {
        const url = fill(check.url, target, encodeURIComponent);
        return url !== undefined && around.askServer(url, target);
      });
    case 'role':
      return compare(check.expected, (role) => subject.roles.some((held) => held.toLowerCase() === role.toLowerCase()));
    case 'literal':
      return compare(check.expected, (text) => text === check.value);
    case 'credential':
      return compareCredential(subject, check.name, check.expected);
    case 'field':
      return predicate(check.keys, (target) => fieldMatches(firstValue(target, check.keys), check.expected));
  }
}

export function predicate(reads: Iterable<string>, test: (target: Target) => boolean): Predicate {
  return Object.assign(test, { reads: new Set(reads) });
}

function combine(kind: 'all' | 'any', decisions: Decision[]): Decision {
  const decisive = kind === 'any';
  if (decisions.includes(decisive)) return decisive;
  const open = [...new Set(decisions.filter((decision) => typeof decision !== 'boolean'))];
  if (open.length < 2) return open[0] ?? !decisive;
  return predicate(
    open.flatMap((test) => [...test.reads]),
    decisive ? (target) => open.some((test) => test(target)) : (target) => open.every((test) => test(target)),
  );
}

function negate(decision: Decision): Decision {
  return typeof decision === 'boolean' ? !decision : predicate(decision.reads, (target) => !decision(target));
}

/** A credential that the caller lacks equals only a written `None`: having no project makes no one an owner. */
function compareCredential(subject: Subject, name: string, expected: Template): Decision {
  const value = Object.hasOwn(subject, name) ? subject[name] : undefined;
  if (value === undefined) return expected.length === 1 && expected[0] === 'None';
  const texts = [value].flat().map(pythonText);
  return compare(expected, (text) => texts.includes(text));
}

function compare(template: Template, accepts: (text: string) => boolean): Decision {
  if (template.every((part) => typeof part === 'string')) return accepts(template.join(''));
  const keys = template.flatMap((part) => (typeof part === 'string' ? [] : [part.key]));
  return predicate(keys, (target) => {
    const text = fill(template, target);
    return text !== undefined && accepts(text);
  });
}

function fill(template: Template, target: Target, escape = (text: string) => text): string | undefined {
  let text = '';
  for (const part of template) {
    const value = typeof part === 'string' ? part : target[part.key];
    if (value === undefined) return undefined;
    text += typeof part === 'string' ? part : escape(pythonText(value));
  }
  return text;
}

/** Rules compare values as Python prints them. */
function pythonText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  return value === null ? 'None' : JSON.stringify(value);
}

function firstValue(target: Target, keys: readonly string[]): unknown {
  for (const key of keys) if (target[key] !== undefined) return target[key];
  return undefined;
}

function fieldMatches(value: unknown, expected: string | RegExp): boolean {
  if (value === undefined || value === null) return false;
  if (expected instanceof RegExp) return expected.test(pythonText(value));
  if (typeof value === 'boolean')
    return (value ? /^(?:true|t|yes|y|on|1)$/i : /^(?:false|f|no|n|off|0)$/i).test(expected);
  return pythonText(value) === expected;
}
