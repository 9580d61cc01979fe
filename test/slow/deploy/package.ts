import { readdir, symlink } from 'node:fs/promises';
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
  // It must not hide Neutron's own commands. The image has no Neutron, and links their names as this does.
  expect(await readdir(join(prefix, 'bin'))).toEqual(['deuteron']);
  for (const tool of ['neutron-db-manage', 'neutron-ovn-db-sync-util', 'neutron-status'])
    await symlink(`../lib/node_modules/deuteron/bin/${tool}.js`, join(prefix, 'bin', tool));
  return prefix;
}

async function pack(): Promise<string> {
  await built();
  const { path } = await freshFolder();
  return join(path, (await run('npm', ['pack', '--silent', '--pack-destination', path, ROOT])).trim());
}
