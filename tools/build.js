// Bundles each application named on the command line, or all of them, into dist/<name>.js.
import { globSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { transformFile } from '@swc/core';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const named = process.argv.slice(2);
const apps = named.length > 0 ? named : readdirSync(join(root, 'apps'));

// Packages stay in node_modules, but for class-validator: whole, it costs each process 15 MB for the few checks in use.
const INLINED = /^(@deuteron|class-validator|validator|libphonenumber-js)(\/|$)/;
const packages = {
  name: 'packages',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^./]/ }, ({ path }) => (INLINED.test(path) ? undefined : { external: true }));
  },
};

// esbuild emits no decorator metadata, which Nest and TypeORM read.
const swc = {
  name: 'swc',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await transformFile(path, { cwd: root, sourceMaps: 'inline' })).code,
    }));
  },
};

function bundle(names, options) {
  return build({
    absWorkingDir: root,
    entryPoints: Object.fromEntries(names.map((app) => [app, `./apps/${app}/src/main.ts`])),
    outdir: 'dist',
    bundle: true,
    format: 'esm',
    platform: 'node',
    mainFields: ['es2015', 'module', 'main'],
    sourcemap: true,
    keepNames: true,
    plugins: [packages, swc],
    logLevel: 'warning',
    ...options,
  });
}

await bundle(apps.filter((app) => app !== 'cli'));
if (apps.includes('cli')) {
  // The command is split, so that `deuteron serve` never loads what only other commands need.
  for (const stale of globSync('dist/cli.*-*.js*', { cwd: root })) rmSync(join(root, stale), { force: true });
  await bundle(['cli'], { splitting: true, chunkNames: 'cli.[name]-[hash]' });
}
