import { ALWAYS, NEVER, type Check, type Template } from './check.js';

/** Parses a rule in the oslo.policy language or its older list form. Throws a `SyntaxError` that names the cause. */
export function parseRule(rule: unknown): Check {
  if (typeof rule === 'string') return rule.trim() === '' ? ALWAYS : new Expression(tokenize(rule)).parse();
  if (Array.isArray(rule)) return parseList(rule);
  throw new SyntaxError('a rule must be quoted text, such as "role:admin", "@" for anyone or "!" for no one');
}

/** The list form is alternatives, each a check or a list of checks that must all pass. */
function parseList(alternatives: unknown[]): Check {
  if (alternatives.length === 0) return ALWAYS;
  const groups = alternatives.map((group) => [group].flat()).filter((group) => group.length > 0 && group[0] !== '');
  return { kind: 'any', checks: groups.map((group) => ({ kind: 'all', checks: group.map(parseListItem) })) };
}

function parseListItem(item: unknown): Check {
  if (typeof item !== 'string') throw new SyntaxError('a list may hold only checks and lists of checks');
  return parseCheck(item);
}

/** Parentheses count only at the ends of a word, since `%(key)s` and patterns have their own. */
function tokenize(rule: string): string[] {
  return rule.match(/[()]|[^\s()](?:\S*[^\s)])?/g) ?? [];
}

/** Recursive descent, in which `not` binds tighter than `and`, and `and` tighter than `or`. */
class Expression {
  private position = 0;

  constructor(private readonly tokens: readonly string[]) {}

  parse(): Check {
    const check = this.alternatives();
    if (this.position < this.tokens.length) throw this.unexpected('"and" or "or"');
    return check;
  }

  private alternatives(): Check {
    const checks = [this.requirements()];
    while (this.accept('or')) checks.push(this.requirements());
    return { kind: 'any', checks };
  }

  private requirements(): Check {
    const checks = [this.operand()];
    while (this.accept('and')) checks.push(this.operand());
    return { kind: 'all', checks };
  }

  private operand(): Check {
    if (this.accept('not')) return { kind: 'not', check: this.operand() };
    if (this.accept('(')) {
      const check = this.alternatives();
      if (!this.accept(')')) throw this.unexpected('")"');
      return check;
    }
    const word = this.tokens[this.position];
    if (word === undefined) throw this.unexpected('a check');
    this.position++;
    return parseCheck(word);
  }

  private accept(token: string): boolean {
    const found = this.tokens[this.position]?.toLowerCase() === token;
    if (found) this.position++;
    return found;
  }

  private unexpected(wanted: string): SyntaxError {
    const found = this.tokens[this.position];
    return new SyntaxError(`expected ${wanted}, found ${found === undefined ? 'the end of the rule' : `"${found}"`}`);
  }
}

function parseCheck(word: string): Check {
  if (word === '@') return ALWAYS;
  if (word === '!') return NEVER;
  const [, left, right] = /^([^:]+):(.*)$/s.exec(word) ?? [];
  if (left === undefined || right === undefined) {
    throw new SyntaxError(`expected a check such as "role:admin", found "${word}"`);
  }
  switch (left) {
    case 'rule':
      return { kind: 'rule', name: right };
    case 'role':
      return { kind: 'role', expected: parseTemplate(right) };
    case 'field':
      return parseField(right);
    case 'http':
    case 'https':
      if (!/^\/\/[^/]/.test(right))
        throw new SyntaxError(`expected a URL such as "${left}://host/path", found "${word}"`);
      return { kind: 'remote', url: parseTemplate(word) };
    default:
      return parseComparison(left, parseTemplate(right));
  }
}

function parseComparison(left: string, expected: Template): Check {
  const value = /^(['"])(.*)\1$/.exec(left)?.[2] ?? /^(?:True|False|None|-?\d+(?:\.\d+)?)$/.exec(left)?.[0];
  if (value !== undefined) return { kind: 'literal', value, expected };
  if (!/^[\w.]+$/.test(left)) throw new SyntaxError(`"${left}" is neither the name of a credential nor a literal`);
  return { kind: 'credential', name: withProjectId(left), expected };
}

/** `COLLECTION:ATTRIBUTE=VALUE`, where a value that starts with `~` is a pattern for the attribute's beginning. */
function parseField(text: string): Check {
  const [, collection, attribute, value] = /^([^:]+):([^=]+)=(.*)$/.exec(text) ?? [];
  if (attribute === undefined || value === undefined) {
    throw new SyntaxError(`expected "field:COLLECTION:ATTRIBUTE=VALUE", found "field:${text}"`);
  }
  // Neutron answers this one check from the parent when the object itself has no such attribute.
  const inherited = collection === 'networks' && attribute === 'shared' ? ['network:shared'] : [];
  const expected = value.startsWith('~') ? parsePattern(value.slice(1)) : value;
  return { kind: 'field', keys: [withProjectId(attribute), ...inherited], expected };
}

/** Python's anchors, which JavaScript would take for letters, so that the check would never match. */
const ANCHORS: Readonly<Record<string, string>> = { '\\A': '^', '\\Z': '$', '\\z': '$' };

function parsePattern(pattern: string): RegExp {
  return new RegExp(`^(?:${pattern.replace(/\\./g, (escape) => ANCHORS[escape] ?? escape)})`);
}

function parseTemplate(text: string): Template {
  return (text.match(/%\([^)]+\)s|%%?|[^%]+/g) ?? []).map((part) => {
    if (part === '%') throw new SyntaxError(`"%" must begin "%(attribute)s" in "${text}"`);
    if (part === '%%') return '%';
    return part.startsWith('%') ? { key: targetKey(part.slice(2, -2)) } : part;
  });
}

/** Older rules name a parent's owner as `network_tenant_id`. */
function targetKey(key: string): string {
  return withProjectId(key.replace(/_(?=(?:tenant|project)_id$)/, ':'));
}

function withProjectId(name: string): string {
  return name.replace(/(?<=^|:)tenant_id$/, 'project_id');
}
