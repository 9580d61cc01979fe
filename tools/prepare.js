// Builds dist/ whenever npm installs or packs this package from its source.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');

// `npm ci --omit=dev` and a global install from git come here without the build tools.
if (!existsSync(join(root, 'node_modules/esbuild'))) {
  const here = ['--global=false', '--location=project', '--prefix', root];
  execFileSync('npm', ['ci', ...here, '--include=dev', '--ignore-scripts'], { cwd: root, stdio: 'inherit' });
}
execFileSync(process.execPath, [join(root, 'tools/build.js')], { stdio: 'inherit' });
