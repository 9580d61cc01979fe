// Bundles the applications, with their packages, into dist/<name>.js and chunks that they share. A bundled service
// starts sooner and takes less memory than one that loads thousands of files from node_modules, and the npm
// package needs no other. `npm ci` runs this on the host's Node, which may be 20.
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { swc } from './swc-plugin.js';

process.chdir(join(import.meta.dirname, '..'));

const STAMP = 'dist/sources.sha256';

/** What Nest and TypeORM load on demand, for features that are not in use. */
const ABSENT = [
  '@fastify/multipart',
  '@fastify/static',
  '@fastify/view',
  '@grpc/*',
  '@nats-io/*',
  '@nestjs/platform-express',
  '@nestjs/websockets',
  'amqp-connection-manager',
  'ioredis',
  'kafkajs',
  'mqtt',
];

// Chunks run in no promised order, so the polyfill that decorators need stays a file of its own, which each imports first.
const POLYFILL = { source: 'node_modules/reflect-metadata/Reflect.js', name: './reflect-metadata.cjs' };
const BANNER = `import '${POLYFILL.name}';
const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);`;

const polyfill = {
  name: 'polyfill',
  setup(bundler) {
    bundler.onResolve({ filter: /^reflect-metadata$/ }, () => ({ path: POLYFILL.name, external: true }));
  },
};

const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

function fingerprint() {
  const sources = ['apps', 'libs'].flatMap(filesIn).filter((path) => /(?<!\.test)\.(ts|json)$/.test(path));
  const hash = createHash('sha256');
  for (const path of [...sources.sort(), 'package-lock.json', '.swcrc', 'tools/build.js']) {
    hash.update(path).update(readFileSync(path));
  }
  return hash.digest('hex');
}

function licencesOf(inputs) {
  const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const texts = [...packages].flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /^(licen[cs]e|notice)/i.test(name))
      .map((name) => `=== ${folder.split('node_modules/').at(-1)} ===\n\n${readFileSync(join(folder, name), 'utf8')}`),
  );
  return texts.sort().join('\n');
}

async function bundle() {
  rmSync(STAMP, { force: true });
  const { metafile } = await build({
    absWorkingDir: process.cwd(),
    entryPoints: Object.fromEntries(readdirSync('apps').map((app) => [app, `./apps/${app}/src/main.ts`])),
    outdir: 'dist',
    bundle: true,
    splitting: true,
    chunkNames: 'chunk.[hash]',
    format: 'esm',
    platform: 'node',
    mainFields: ['es2015', 'main'],
    external: ABSENT,
    banner: { js: BANNER },
    keepNames: true,
    metafile: true,
    plugins: [swc, polyfill],
    logLevel: 'warning',
  });
  for (const path of filesIn('dist')) if (!(path in metafile.outputs)) rmSync(path);
  copyFileSync(POLYFILL.source, join('dist', POLYFILL.name));
  writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf([...Object.keys(metafile.inputs), POLYFILL.source]));
}

const sources = fingerprint();
if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== sources) {
  await bundle();
  writeFileSync(STAMP, sources);
}
