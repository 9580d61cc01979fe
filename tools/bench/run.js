// The benchmark uses the libraries, whose decorators Node cannot run, so it is bundled first.
import { join } from 'node:path';
import { build } from 'esbuild';
import { swc } from '../swc-plugin.js';

const outfile = join(import.meta.dirname, '../../.state/bench.js');
const entryPoints = [join(import.meta.dirname, 'main.ts')];
await build({
  entryPoints,
  outfile,
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  plugins: [swc],
});

// npm starts a script in the package's folder, but the user's paths are relative to where they stood.
process.chdir(process.env.INIT_CWD ?? '.');
await import(outfile);
