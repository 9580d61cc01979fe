// Lets Node import the product's TypeScript sources, which need swc for their decorators.
import { registerHooks } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { transformFileSync } from '@swc/core';
import { ROOT } from '../../../tools/cloud/workspace.ts';

const urlOf = (path: string) => pathToFileURL(join(ROOT, path)).href;
const FOLDERS = [urlOf('apps/'), urlOf('libs/')];
const isSource = (url = '') => FOLDERS.some((folder) => url.startsWith(folder));

registerHooks({
  resolve(specifier, context, next) {
    if (specifier.startsWith('@deuteron/'))
      return next(urlOf(`libs/${specifier.slice('@deuteron/'.length)}/src/index.ts`), context);
    if (!isSource(context.parentURL) || !specifier.startsWith('.')) return next(specifier, context);
    if (specifier.endsWith('/run-service.js')) return next(urlOf('test/support/in-process/run-service.ts'), context);
    return next(specifier.replace(/\.js$/, '.ts'), context);
  },
  load(url, context, next) {
    if (!isSource(url) || !url.endsWith('.ts')) return next(url, context);
    return { format: 'module', source: transformFileSync(fileURLToPath(url)).code, shortCircuit: true };
  },
});
