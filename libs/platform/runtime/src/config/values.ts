/** Says what is wrong with a value, as the end of a sentence and without quoting it. */
export class BadValue extends Error {}

const BOOLEANS = new Map([
  ...['true', 'yes', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', '0'].map((word) => [word, false] as const),
]);

function parseBoolean(text: string): boolean {
  const value = BOOLEANS.get(text.trim().toLowerCase());
  if (value === undefined) throw new BadValue('must be true or false');
  return value;
}

/** An empty number counts as not set. */
function parseNumber(text: string, form: RegExp, expected: string): number | undefined {
  const digits = text.trim().replace(/(?<=\d)_(?=\d)/g, '');
  if (digits === '') return undefined;
  if (!form.test(digits)) throw new BadValue(`must be ${expected}`);
  if (Math.abs(Number(digits)) > Number.MAX_SAFE_INTEGER) throw new BadValue('is too large');
  return Number(digits);
}

function parseList(text: string): string[] {
  return text.split(',').flatMap((item) => item.trim() || []);
}

function parseDict(text: string): Record<string, string> {
  const pairs = new Map<string, string>();
  for (const item of parseList(text)) {
    const colon = item.indexOf(':');
    if (colon < 1) throw new BadValue('must be key:value pairs with commas between them');
    const key = item.slice(0, colon).trim();
    if (pairs.has(key)) throw new BadValue('must not repeat a key');
    pairs.set(key, item.slice(colon + 1).trim());
  }
  return Object.fromEntries(pairs);
}

/** How one setting's text becomes a value. A `multi` option is the list of all its settings. */
export const PARSERS = {
  string: (text: string) => text,
  multi: (text: string) => text,
  boolean: parseBoolean,
  integer: (text: string) => parseNumber(text, /^[+-]?\d+$/, 'a whole number'),
  float: (text: string) => parseNumber(text, /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i, 'a number'),
  list: parseList,
  dict: parseDict,
};

export type OptionType = keyof typeof PARSERS;
