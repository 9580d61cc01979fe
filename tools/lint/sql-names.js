// An ESLint rule for the SQL that is written as text, which the type checker cannot see into. Keywords and functions
// are written in upper case there, so each word in lower case must be a table, a column or an alias of the same file.
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = join(import.meta.dirname, '../..');
const ENTITY = /^@Entity\('(\w+)'\)\nexport class \w+ \{\n([^]*?)^\}/gm;
const WORD = /(?<![\w@$.])([a-z]\w*)(?:\.([a-z]\w*))?(?![\w(])/g;
const STRING = /'(?:[^'\\]|\\.)*'/g;

/** Types, character sets and variables, which are written in lower case too. */
const OTHER_WORDS = /^(utf8mb\d\w*|foreign_key_checks)$/;

function readTables() {
  const sources = globSync('libs/{model,platform}/**/*.ts', { cwd: ROOT });
  const entities = sources.flatMap((path) => [...readFileSync(join(ROOT, path), 'utf8').matchAll(ENTITY)]);
  return new Map(entities.map(([, table, body]) => [table, new Set(body.match(/\w+(?=!:)/g))]));
}

const tables = readTables();
const allColumns = new Set([...tables.values()].flatMap((columns) => [...columns]));

/** The names that a file gives to tables, each with the tables that it stands for, and to anything else. */
function aliasesIn(source, texts) {
  const aliases = new Map();
  const declare = (alias, table) => aliases.set(alias, [...(aliases.get(alias) ?? []), tables.get(table)]);
  for (const [, table, alias] of source.matchAll(/'([\w.]+) as (\w+)'/g)) declare(alias, table);
  for (const [, alias] of source.matchAll(/\.as\('(\w+)'\)/g)) declare(alias);
  for (const text of texts) {
    for (const [, alias] of text.matchAll(/\bAS ([a-z]\w*)/g)) declare(alias);
    for (const [, before, alias] of text.matchAll(/(?<=(\b[a-z]\w*|[)?])\s+)([a-z]\w*)\b(?![.(])/g)) {
      if (before !== '?' || alias.length <= 2) declare(alias, before);
    }
    for (const [, column] of text.matchAll(/\b([a-z]\w*) varchar\(/g)) declare(column);
  }
  return aliases;
}

function faultOf(name, column, aliases) {
  const isKnown = (word) => allColumns.has(word) || aliases.has(word);
  if (column === undefined) {
    return isKnown(name) || tables.has(name) || OTHER_WORDS.test(name) ? undefined : `"${name}" is no table or column`;
  }
  // A listing calls its own table `t`, and its standard attributes `sa`.
  const owners = aliases.get(name) ?? (tables.has(name) ? [tables.get(name)] : /^(t|sa)$/.test(name) && [undefined]);
  if (!owners) return `"${name}" is no table, and no alias of this file`;
  return owners.some((columns) => columns?.has(column) ?? isKnown(column)) ? undefined : `${name} has no "${column}"`;
}

export const sqlNames = {
  meta: { type: 'problem', schema: [] },
  create(context) {
    const templates = new Map();
    return {
      'TaggedTemplateExpression[tag.name="sql"]'(node) {
        const text = node.quasi.quasis.map(({ value }) => value.raw).join('?');
        templates.set(node, text.replaceAll(STRING, "''"));
      },
      'Program:exit'() {
        const aliases = aliasesIn(context.sourceCode.text, [...templates.values()]);
        for (const [node, text] of templates) {
          for (const [, name, column] of text.matchAll(WORD)) {
            const message = faultOf(name, column, aliases);
            if (message) context.report({ node, message });
          }
        }
      },
    };
  },
};
