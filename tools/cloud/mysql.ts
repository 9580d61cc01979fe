import { mkdir } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { Daemon, run } from './daemon.ts';
import { ACCOUNT, MariaDb } from './mariadb.ts';
import { newPassword, writeSecret } from './secrets.ts';
import { freePort, LOOPBACK } from './wait.ts';

/** Nothing is flushed, and nothing is kept that only replicas or monitoring would read. */
const THROWAWAY = [
  '--innodb-flush-method=nosync',
  '--innodb-flush-log-at-trx-commit=0',
  '--innodb-doublewrite=0',
  '--innodb-file-per-table=0',
  '--innodb-log-writer-threads=0',
  '--skip-log-bin',
  '--performance-schema=0',
];

/** Debian's MariaDB has a `mysqld` too. */
async function checkVersion(version: string): Promise<void> {
  const found = await run('mysqld', ['--version']).catch(() => 'none');
  if (!found.includes(`Ver ${version}.`) || found.includes('MariaDB'))
    throw new Error(
      `These tests need the mysqld of MySQL ${version} first on the PATH, or micromamba, with which they fetch it. Found: ${found}`,
    );
}

/** Prepares a throwaway server in `folder`. MariaDB's client serves for it too. */
export async function mySqlIn(folder: string, version: string): Promise<{ mariadb: MariaDb; daemon: Daemon }> {
  await checkVersion(version);
  const client = new MariaDb({ port: await freePort(), password: newPassword() });
  const mysqld = ['--no-defaults', `--user=${userInfo().username}`, `--datadir=${join(folder, 'data')}`, ...THROWAWAY];
  await mkdir(folder, { recursive: true });
  await run('mysqld', [...mysqld, '--initialize-insecure']);

  const accounts = join(folder, 'accounts.sql');
  await writeSecret(
    accounts,
    `CREATE USER IF NOT EXISTS ${ACCOUNT} IDENTIFIED BY '${client.password}';
GRANT ALL ON *.* TO ${ACCOUNT} WITH GRANT OPTION;
DROP USER IF EXISTS root@localhost;\n`,
  );
  const daemon = new Daemon({
    name: 'mysql',
    folder,
    command: [
      'mysqld',
      ...mysqld,
      `--init-file=${accounts}`,
      '--socket=mysql.sock',
      '--mysqlx=0',
      `--bind-address=${LOOPBACK}`,
      `--port=${client.port}`,
      '--skip-name-resolve',
      '--max-connections=2000',
    ],
    ready: () => client.databases(),
  });
  return { mariadb: client, daemon };
}
