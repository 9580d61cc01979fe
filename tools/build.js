// Bundles each application named on the command line, or all of them, into dist/<name>.js.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { transformFile } from '@swc/core';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const named = process.argv.slice(2);
const apps = named.length > 0 ? named : readdirSync(join(root, 'apps'));

// esbuild emits no decorator metadata, which Nest and TypeORM read.
const swc = {
  name: 'swc',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await transformFile(path, { cwd: root, sourceMaps: 'inline' })).code,
    }));
  },
};

await build({
  absWorkingDir: root,
  entryPoints: Object.fromEntries(apps.map((app) => [app, `apps/${app}/src/main.ts`])),
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
  keepNames: true,
  sourcemap: true,
  plugins: [swc],
  logLevel: 'warning',
});
