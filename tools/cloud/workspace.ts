import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { run } from './daemon.ts';

export const ROOT = join(import.meta.dirname, '../..');

/** The `deuteron` command of this checkout, as arguments for Node. */
export const DEUTERON = join(ROOT, 'bin/deuteron.js');

/** Every cloud starts the same code, so V8 compiles it only once. */
export const COMPILE_CACHE = { NODE_COMPILE_CACHE: join(ROOT, '.state/compile-cache') };

/** The applications that a cloud runs unless it is asked for more. */
export function controlServices(): string[] {
  const elsewhere = /^(cli|rpc-server|.*-agent)$/;
  return readdirSync(join(ROOT, 'apps')).filter((app) => !elsewhere.test(app));
}

export async function build(): Promise<void> {
  await run(process.execPath, [join(ROOT, 'tools/build.js')]);
}
