// What the lint rule for SQL knows of the database, read from the source of the entities.
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const ROOT = join(import.meta.dirname, '../..');
const ENTITY = /^@Entity\('(\w+)'\)\n(?:@.*\n)*export class (\w+) \{\n([^]*?)^\}/gm;

const read = (path) => readFileSync(join(ROOT, path), 'utf8');

const entities = globSync('{apps,libs}/**/*.ts', { cwd: ROOT })
  .flatMap((path) => [...read(path).matchAll(ENTITY)])
  .map(([, table, name, body]) => ({ table, name, columns: new Set(body.match(/\w+(?=!:)/g)) }));

export const COLUMNS_BY_TABLE = new Map(entities.map(({ table, columns }) => [table, columns]));
export const COLUMNS_BY_ENTITY = new Map(entities.map(({ name, columns }) => [name, columns]));
export const ALL_COLUMNS = new Set(entities.flatMap(({ columns }) => [...columns]));

export const EXACT_COLUMNS = read('libs/platform/database/src/exact-columns.ts').match(/(?<=^ {2}')\w+(?=',$)/gm);
