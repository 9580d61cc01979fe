import { join } from 'node:path';
import { built, freshFolder, ROOT, run } from '@deuteron/testing';

/**
 * Installs the package into an empty prefix, as the manual says to, and resolves to that. It takes this checkout's
 * tarball, or whatever DEUTERON_PACKAGE names, such as a git URL.
 */
export async function installPackage(): Promise<string> {
  const { path: prefix } = await freshFolder();
  const source = process.env.DEUTERON_PACKAGE ? [process.env.DEUTERON_PACKAGE] : [await pack(), '--offline'];
  await run('npm', ['install', '--global', '--install-links', '--prefix', prefix, '--no-audit', ...source]);
  return prefix;
}

async function pack(): Promise<string> {
  await built();
  const { path } = await freshFolder();
  return join(path, (await run('npm', ['pack', '--silent', '--pack-destination', path, ROOT])).trim());
}
