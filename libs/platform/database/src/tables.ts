import { getMetadataArgsStorage } from 'typeorm';

/** A TypeORM entity whose properties are named as its columns, so that a raw row is an instance in all but name. */
export type Entity<Row = object> = new () => Row;

export interface Table {
  readonly name: string;
  readonly columns: readonly string[];
  readonly enums: readonly string[];
}

const tables = new Map<Entity<unknown>, Table>();

export function tableOf(entity: Entity<unknown>): Table {
  return tables.get(entity) ?? describe(entity);
}

function describe(entity: Entity<unknown>): Table {
  const storage = getMetadataArgsStorage();
  const name = storage.filterTables(entity)[0]?.name;
  if (name === undefined) throw new Error(`${entity.name} is not an entity`);
  const columns = storage.filterColumns(entity);
  const table = {
    name,
    columns: columns.map((column) => column.propertyName),
    enums: columns.filter((column) => column.options.type === 'enum').map((column) => column.propertyName),
  };
  tables.set(entity, table);
  return table;
}
