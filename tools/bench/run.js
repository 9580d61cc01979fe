// The benchmark uses the libraries, whose decorators Node cannot run, so it is bundled first.
import { join } from 'node:path';
import { bundle } from '../bundle.js';

await bundle({ bench: './tools/bench/main.ts' }, { outdir: '.state' });
const program = join(import.meta.dirname, '../../.state/bench.js');
// npm starts a script in the package's folder, but the user's paths are relative to where they stood.
process.chdir(process.env.INIT_CWD ?? '.');
await import(program);
