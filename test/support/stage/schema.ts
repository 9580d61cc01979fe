import { createHash } from 'node:crypto';
import { existsSync, globSync, readFileSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Cloud } from '../../../tools/cloud/cloud.ts';
import type { MariaDb } from '../../../tools/cloud/mariadb.ts';
import { ROOT } from '../../../tools/cloud/workspace.ts';

function dumpFile(): string {
  const hash = createHash('sha256');
  const sources = globSync('libs/model/src/schema/**/*.ts', { cwd: ROOT }).sort();
  for (const source of sources) hash.update(readFileSync(join(ROOT, source)));
  return join(ROOT, '.state/schemas', `${hash.digest('hex')}.sql`);
}

/** The first cloud after a change to the migrations runs `deuteron db upgrade`. Later ones load a dump of its work. */
export async function createSchema(cloud: Cloud, { mariadb, name }: { mariadb: MariaDb; name: string }): Promise<void> {
  const file = dumpFile();
  if (existsSync(file)) return mariadb.load(name, await readFile(file, 'utf8'));

  await cloud.deuteron('db', 'upgrade');
  const draft = `${file}.${name}`;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(draft, await mariadb.dump(name));
  await rename(draft, file);
}
