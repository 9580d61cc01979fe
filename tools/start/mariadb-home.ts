import { chmod, cp, mkdir, mkdtemp, realpath, rm, symlink } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { asUser, run } from '../cloud/daemon.ts';

/**
 * Where MariaDB keeps its files, and whom it runs as. Under root that is `mysql`, who cannot enter a folder such as
 * /root; `wanted` then becomes a link to one in /var/lib.
 */
export async function mariaDbHome(wanted: string): Promise<{ folder: string; user?: string }> {
  if (process.getuid?.() !== 0) return { folder: wanted };
  const user = 'mysql';
  // A link whose folder has been deleted is in the way.
  if (!existsSync(wanted)) await rm(wanted, { force: true });
  await mkdir(wanted, { recursive: true });
  const folder = await realpath(wanted);
  const [program, ...args] = asUser(user);
  const reachable = await run(program, [...args, 'test', '-x', folder]).then(
    () => true,
    () => false,
  );
  if (reachable) return { folder, user };

  const elsewhere = await mkdtemp('/var/lib/deuteron-trial-');
  await cp(folder, elsewhere, { recursive: true, filter: (path) => !path.endsWith('.sock') });
  await chmod(elsewhere, 0o755);
  await rm(wanted, { recursive: true });
  await symlink(elsewhere, wanted);
  return { folder: elsewhere, user };
}
