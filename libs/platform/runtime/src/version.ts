import { readFileSync } from 'node:fs';

/** Deuteron's version. It is for bundled code, which lies in dist/, beside package.json. */
export function packageVersion(): string {
  return (JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8')) as { version: string }).version;
}
