/** For code that puts a statement together at run time, from parts that the query builder has checked. */
import { AliasNode, ExpressionWrapper, IdentifierNode, type SelectionNode, type SelectQueryNode } from 'kysely';
import { columnNameOf, compile, escapeValue } from './compiler.js';
import { Compiled } from './query-builder.js';
import { fragment, verbatim, type Sql } from './sql.js';

/** Stands for a value in parts that are compiled once. An escaped value never holds a NUL. */
export const PLACEHOLDER: Sql<string> = verbatim('\0');

/** Lets a statement in text be run. Nothing checks `Row`, so prefer the builder. `value` replaces `PLACEHOLDER`. */
export function uncheckedQuery<Row>(statement: Sql, value: string | null = null): Compiled<Row> {
  return new Compiled(statement.text.replaceAll(PLACEHOLDER.text, () => escapeValue(value)));
}

export interface SelectedColumn {
  readonly name: string;
  readonly expression: Sql;
  /** The name of the stored column, unless the value is computed. */
  readonly source: string | undefined;
}

function selectedColumn({ selection }: SelectionNode): SelectedColumn {
  const node = AliasNode.is(selection) ? selection.node : selection;
  const source = columnNameOf(node);
  const name = AliasNode.is(selection) && IdentifierNode.is(selection.alias) ? selection.alias.name : source;
  if (name === undefined) throw new Error('each selected column needs a name');
  return { name, expression: fragment(new ExpressionWrapper(node)), source };
}

export function joinsAndColumnsOf(query: { toOperationNode(): SelectQueryNode }): {
  joins: Sql;
  columns: SelectedColumn[];
} {
  const { joins = [], selections = [] } = query.toOperationNode();
  return { joins: verbatim(joins.map(compile).join(' ')), columns: selections.map(selectedColumn) };
}
