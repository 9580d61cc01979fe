// The benchmark's client uses the libraries, whose decorators Node cannot run, so it is bundled first. The bundle lies
// as deep in the checkout as tools/cloud does, which finds the root from its own place.
import { join } from 'node:path';
import { build } from 'esbuild';

const outfile = join(import.meta.dirname, '../../.state/growth/main.js');
const entryPoints = [join(import.meta.dirname, 'main.ts')];
await build({ entryPoints, outfile, bundle: true, packages: 'external', format: 'esm', platform: 'node' });
await import(outfile);
