import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const DIST = join(import.meta.dirname, '../../dist');

/** What `deuteron openapi` prints. It is kept in `dist/`, so the next build drops it. */
export function openApiDocument() {
  const file = join(DIST, 'openapi.json');
  if (!existsSync(file)) {
    const draft = `${file}.${process.pid}`;
    writeFileSync(draft, execFileSync(process.execPath, [join(DIST, 'cli.js'), 'openapi'], { maxBuffer: Infinity }));
    renameSync(draft, file);
  }
  return JSON.parse(readFileSync(file, 'utf8'));
}
