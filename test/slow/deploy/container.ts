import { randomInt } from 'node:crypto';
import { join } from 'node:path';

export interface Mount {
  source: string;
  target: string;
  readOnly?: boolean;
}

export interface Container {
  /** Where the package is installed. It appears at /usr/local. */
  prefix: string;
  user: number;
  hostname?: string;
  mounts?: Mount[];
  env?: Record<string, string>;
}

const NODE_PREFIX = join(process.execPath, '../..');

/** A loopback address of its own, on which a container can use the usual ports. */
export const freshAddress = () => `127.${randomInt(1, 255)}.${randomInt(256)}.${randomInt(1, 255)}`;

/**
 * The command that runs its arguments with the host's programs, Node and the installed package, and no other files:
 * not the checkout, nor any node_modules. The root is read-only. It uses the host's network, and has no right over it.
 */
export function contained({ prefix, user, hostname = 'container', mounts = [], env = {} }: Container): string[] {
  const variables = { PATH: '/usr/local/bin:/opt/node/bin:/usr/bin:/usr/sbin', ...env };
  return [
    ...['bwrap', '--die-with-parent', '--unshare-user', '--unshare-uts', '--unshare-pid'],
    ...['--uid', String(user), '--gid', String(user), '--cap-drop', 'ALL', '--hostname', hostname],
    ...['--ro-bind', '/usr', '/usr', '--ro-bind', prefix, '/usr/local', '--proc', '/proc', '--dev', '/dev'],
    ...['bin', 'sbin', 'lib', 'lib64'].flatMap((name) => ['--symlink', `usr/${name}`, `/${name}`]),
    ...['--ro-bind', NODE_PREFIX, '/opt/node'],
    ...mounts.flatMap(({ source, target, readOnly }) => [readOnly ? '--ro-bind' : '--bind', source, target]),
    ...['--remount-ro', '/', '--chdir', '/', '--clearenv'],
    ...Object.entries(variables).flatMap(([name, value]) => ['--setenv', name, value]),
  ];
}
