/** Text with `%(key)s` places that are filled from the target. */
export type Template = readonly (string | { key: string })[];

/** A parsed rule. `all` of nothing always passes, and `any` of nothing never does. */
export type Check =
  | { kind: 'all' | 'any'; checks: readonly Check[] }
  | { kind: 'not'; check: Check }
  | { kind: 'rule'; name: string }
  | { kind: 'role'; expected: Template }
  | { kind: 'credential'; name: string; expected: Template }
  | { kind: 'literal'; value: string; expected: Template }
  | { kind: 'remote'; url: Template }
  | { kind: 'field'; keys: readonly string[]; expected: string | RegExp };

export const ALWAYS: Check = { kind: 'all', checks: [] };
export const NEVER: Check = { kind: 'any', checks: [] };

/** The names of the rules that a check refers to directly. */
export function referencesOf(check: Check): string[] {
  switch (check.kind) {
    case 'all':
    case 'any':
      return check.checks.flatMap(referencesOf);
    case 'not':
      return referencesOf(check.check);
    case 'rule':
      return [check.name];
    default:
      return [];
  }
}

/** Whether a check itself, and not only a rule that it refers to, asks another server. */
export function asksServer(check: Check): boolean {
  if ('checks' in check) return check.checks.some(asksServer);
  return check.kind === 'not' ? asksServer(check.check) : check.kind === 'remote';
}
