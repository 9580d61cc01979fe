import { transformFile } from '@swc/core';

/** A plugin for esbuild, which itself emits none of the decorator metadata that Nest and TypeORM read. */
export const swc = {
  name: 'swc',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({ contents: (await transformFile(path)).code }));
  },
};
