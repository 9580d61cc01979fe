// An ESLint rule for the SQL that is written as text, which the type checker cannot see into. Keywords and functions
// are written in upper case there, so each word in lower case must be a table, a column or an alias. A whole statement
// may use the columns of its own tables. A fragment may use any, since its tables are named elsewhere.
import { ALL_COLUMNS, COLUMNS_BY_ENTITY, COLUMNS_BY_TABLE, EXACT_COLUMNS } from './sql-schema.js';

const WORD = /(?<![\w@$.?])([a-z]\w*)(?:\.([a-z]\w*))?(?![\w(])/g;
const STRING = /'(?:[^'\\]|\\.)*'/g;
const BEFORE_TABLE = /(?:\bFROM|(?<!(?:SELECT|DISTINCT) STRAIGHT_)JOIN|\bINTO|(?<!KEY )\bUPDATE)\s+$/;
const WHOLE_STATEMENT = /^\s*(?:INSERT|UPDATE|DELETE)\b/;
const INTERPOLATED_TABLE = /(?:FROM|JOIN|INTO|UPDATE)\s+\(?\s*\?/;
const SERVER_TABLES = /\b(?:information_schema|performance_schema|mysql)\./;

/** Character sets and collations, which are written in lower case too. */
const OTHER_WORDS = /^utf8mb\d\w*$/;

const EXACT = `(?:${EXACT_COLUMNS.join('|')})`;
const NAMES_EXACT_COLUMN = new RegExp(`\\b(${EXACT})['\`]\\)*$`);
const EXACT_COMPARISON = new RegExp(
  String.raw`(BINARY [\w.]*)?\b(${EXACT})\)*\s*(?:=|<>|!=|(?:NOT )?LIKE|(?:NOT )?IN \((?:\s*SELECT(?: DISTINCT)?)?)\s*(BINARY)?`,
  'g',
);
const IN_ASSIGNMENT = /\b(?:SET|UPDATE)\s(?:[^()]*,)?\s*[\w.]*$/;

/** Names with the columns of each table that they stand for. `undefined` is a table whose columns are not known. */
class Aliases extends Map {
  declare(alias, columns) {
    this.set(alias, [...(this.get(alias) ?? []), columns]);
  }

  declareFromSql(text) {
    for (const [, before, alias] of text.matchAll(/(?<=(\b[a-z]\w*|[)?])\s+)([a-z]\w*)\b(?![.(])/g))
      this.declare(alias, COLUMNS_BY_TABLE.get(before));
    for (const [, before, alias] of text.matchAll(/(\w*)\s*\bAS ([a-z]\w*)/g))
      this.declare(alias, COLUMNS_BY_TABLE.get(before));
    for (const [, name] of text.matchAll(/\b([a-z]\w*) (?:AS \(|varchar\(|[^,()]*\bPATH\b)/g)) this.declare(name);
    return this;
  }

  declareFromBuilder(source) {
    for (const [, table, alias] of source.matchAll(/['`]([\w.${}]+) as (\w+)['`]/g))
      this.declare(alias, COLUMNS_BY_TABLE.get(table));
    for (const [, alias] of source.matchAll(/\.(?:as|with)\(\s*'(\w+)'/g)) this.declare(alias);
    // A listing calls its own table `t`, and its standard attributes `sa`.
    for (const [, entity, from] of source.matchAll(/\bentity: (\w+)[^\n]*\n(\s*from:)?/g))
      this.declare('t', from ? undefined : COLUMNS_BY_ENTITY.get(entity));
    if (!this.has('t')) this.declare('t');
    this.declare('sa', COLUMNS_BY_TABLE.get('standardattributes'));
    return this;
  }
}

function qualifiedFault(name, column, local, file) {
  const table = COLUMNS_BY_TABLE.get(name);
  const owners =
    local.get(name) ?? (file.has(name) || table ? [...(file.get(name) ?? []), ...(table ? [table] : [])] : []);
  if (owners.length === 0) return `"${name}" is no table, and no alias of this file`;
  const found = owners.some((columns) => columns?.has(column) ?? (ALL_COLUMNS.has(column) || file.has(column)));
  return found ? undefined : `${name} has no "${column}"`;
}

function* nameFaults(text, file) {
  if (SERVER_TABLES.test(text)) return;
  const local = new Aliases().declareFromSql(text);
  const words = [...text.matchAll(WORD)];
  const namesItsTables = WHOLE_STATEMENT.test(text) && !INTERPOLATED_TABLE.test(text);
  const inScope = namesItsTables ? words.flatMap(([, name]) => COLUMNS_BY_TABLE.get(name) ?? []) : [ALL_COLUMNS];
  for (const { 1: name, 2: column, index } of words) {
    if (column !== undefined) yield qualifiedFault(name, column, local, file);
    else if (COLUMNS_BY_TABLE.has(name) || file.has(name) || OTHER_WORDS.test(name)) continue;
    else if (BEFORE_TABLE.test(text.slice(0, index))) yield `"${name}" is no table`;
    else if (!inScope.some((columns) => columns.has(name))) yield `"${name}" is no column here`;
  }
}

function* comparisonFaults(text) {
  for (const { 1: before, 2: column, 3: after, index } of text.matchAll(EXACT_COMPARISON)) {
    if (!before && !after && !IN_ASSIGNMENT.test(text.slice(0, index)))
      yield `${column} is compared exactly: put BINARY on the right of the operator`;
  }
}

/** A template's text without its strings. A value becomes `?`, followed by the exact column that it names, if any. */
function textOf({ quasis, expressions }, sourceCode) {
  const valueAt = (index) => `?${NAMES_EXACT_COLUMN.exec(sourceCode.getText(expressions[index]))?.[1] ?? ''}`;
  const text = quasis.map(({ value, tail }, index) => value.raw + (tail ? '' : valueAt(index))).join('');
  return text.replaceAll(STRING, "''");
}

export const sqlNames = {
  meta: { type: 'problem', schema: [] },
  create(context) {
    const texts = new Map();
    return {
      'TaggedTemplateExpression[tag.name="sql"]'(node) {
        texts.set(node, textOf(node.quasi, context.sourceCode));
      },
      // The functions of model/stored-state.ts take a table's alias and a column.
      'CallExpression[callee.name=/^stored[A-Z]/][arguments.0.type="Literal"][arguments.1.value=/^[a-z]/]'(node) {
        const [table, column] = node.arguments;
        if (typeof column.value === 'string') texts.set(node, `${table.value}.${column.value}`);
      },
      'Program:exit'() {
        const file = new Aliases().declareFromBuilder(context.sourceCode.text);
        for (const text of texts.values()) file.declareFromSql(text);
        for (const [node, text] of texts) {
          for (const message of new Set([...nameFaults(text, file), ...comparisonFaults(text)]))
            if (message) context.report({ node, message });
        }
      },
    };
  },
};
