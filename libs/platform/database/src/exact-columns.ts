/**
 * The tables ignore letter case, accents and trailing spaces, while policy and code do not. So every statement compares
 * the columns below byte by byte, or `Network:dhcp` would pass policy as a user's port and be found as the network's.
 * `BINARY` goes on the right of the operator, which leaves the column's index usable.
 *
 * A lookup that must agree with a unique key, which does ignore case, writes the column on the right instead.
 * Hosts are not listed: they are DNS names, whose case the code ignores too.
 */
export const EXACT_COLUMNS: readonly string[] = [
  'action',
  'device_id',
  'device_owner',
  'physical_network',
  'project_id',
  'service_type',
  'target_project',
];

const COLUMN = String.raw`\b(?:${EXACT_COLUMNS.join('|')})[\x60)]*`;
const OPERATOR = String.raw`\s+(?:(?:=|<>|(?:NOT )?LIKE)\s+|(?:NOT )?IN \((?:\s*SELECT\s+(?:DISTINCT\s+)?)?)`;

const COMPARISON = new RegExp(COLUMN + OPERATOR, 'g');
const ENDS_IN_COLUMN = new RegExp(`${COLUMN}$`);
const STARTS_WITH_OPERATOR = new RegExp(`^${OPERATOR}`);

const rewritten = new WeakMap<TemplateStringsArray, readonly string[]>();

/** A template's own text, in which those comparisons are exact. Values never pass through here. */
export function withExactComparisons(strings: TemplateStringsArray): readonly string[] {
  const known = rewritten.get(strings);
  if (known) return known;
  const parts = strings.map((part) => part.replace(COMPARISON, '$&BINARY '));
  rewritten.set(strings, parts);
  return parts;
}

/** The same for the text after an interpolated piece of SQL, which may be the name of such a column. */
export function afterFragment(fragment: string, part: string): string {
  const compares = STARTS_WITH_OPERATOR.test(part) && ENDS_IN_COLUMN.test(fragment);
  return compares ? part.replace(STARTS_WITH_OPERATOR, '$&BINARY ') : part;
}
