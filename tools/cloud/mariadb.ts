import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { type Connection, createConnection } from 'mysql2/promise';
import { asUser, Daemon, run } from './daemon.ts';
import { newPassword, writeSecret } from './secrets.ts';
import { freePort, LOOPBACK } from './wait.ts';

export const ACCOUNT = 'deuteron';

/** Nothing is flushed: data survives a killed server, which leaves it in the page cache, but not a power cut. */
const THROWAWAY = ['--debug-no-sync', '--innodb-flush-method=nosync', '--innodb-doublewrite=0'];

export interface MariaDbAddress {
  port: number;
  password: string;
}

/** A running MariaDB server, whoever started it. */
export class MariaDb {
  readonly port: number;
  readonly password: string;

  constructor({ port, password }: MariaDbAddress) {
    this.port = port;
    this.password = password;
  }

  /** As `[database] connection` spells it. */
  url(database: string): string {
    return `mysql+pymysql://${ACCOUNT}:${this.password}@${LOOPBACK}:${this.port}/${database}`;
  }

  connect(database?: string): Promise<Connection> {
    const account = { user: ACCOUNT, password: this.password, allowPublicKeyRetrieval: true };
    return createConnection({ host: LOOPBACK, port: this.port, ...account, database, timezone: 'Z' });
  }

  async createDatabase(name: string): Promise<void> {
    await this.#query('CREATE DATABASE IF NOT EXISTS ??', name);
  }

  async dropDatabase(name: string): Promise<void> {
    await this.#query('DROP DATABASE IF EXISTS ??', name);
  }

  async databases(): Promise<string[]> {
    const rows = (await this.#query('SHOW DATABASES')) as { Database: string }[];
    return rows.map((row) => row.Database);
  }

  /** The statements that make a database again, with its rows. */
  dump(database: string): Promise<string> {
    return this.#client('mariadb-dump', ['--skip-opt', '--create-options', '--extended-insert', database]);
  }

  async load(database: string, statements: string): Promise<void> {
    await this.#client('mariadb', [database], statements);
  }

  /** The password is not an argument, which every user could see. */
  #client(program: string, args: string[], input?: string): Promise<string> {
    const server = ['--no-defaults', `--host=${LOOPBACK}`, `--port=${this.port}`, `--user=${ACCOUNT}`];
    return run(program, [...server, ...args], { env: { MYSQL_PWD: this.password }, input });
  }

  async #query(statement: string, ...values: string[]): Promise<unknown> {
    const connection = await this.connect();
    try {
      return (await connection.query(statement, values))[0];
    } finally {
      await connection.end();
    }
  }
}

export interface MariaDbOptions {
  /** Trades safety in a power cut for speed. */
  throwaway?: boolean;
  /** More arguments for mariadbd. */
  args?: string[];
  /** By default a new one, which replaces that of an earlier start. */
  password?: string;
  /** Whom root runs it as. That user must be able to enter the folder. */
  user?: string;
}

/** Prepares a server of our own in `folder`. */
export async function mariaDbIn(
  folder: string,
  { throwaway, args = [], password = newPassword(), user }: MariaDbOptions = {},
): Promise<{ mariadb: MariaDb; daemon: Daemon }> {
  const mariadb = new MariaDb({ port: await freePort(), password });
  const data = join(folder, 'data');
  const storage = ['--innodb-log-file-size=32M', '--innodb-file-per-table=0', ...(throwaway ? THROWAWAY : [])];
  if (!existsSync(data)) await initialise(data, storage);

  const accounts = join(folder, 'accounts.sql');
  await writeSecret(accounts, `GRANT ALL ON *.* TO ${ACCOUNT} IDENTIFIED BY '${password}' WITH GRANT OPTION;\n`);
  if (user) await run('chown', ['--recursive', `${user}:`, data, accounts]);
  const daemon = new Daemon({
    name: 'mariadb',
    folder,
    command: [
      ...(user ? asUser(user) : []),
      'mariadbd',
      '--no-defaults',
      `--user=${user ?? userInfo().username}`,
      ...(user ? ['--tmpdir=/tmp'] : []),
      `--datadir=${data}`,
      `--init-file=${accounts}`,
      '--socket=mariadb.sock',
      `--bind-address=${LOOPBACK}`,
      `--port=${mariadb.port}`,
      '--skip-name-resolve',
      '--max-connections=2000',
      '--table-definition-cache=4000',
      '--character-set-server=utf8mb3',
      '--collation-server=utf8mb3_general_ci',
      ...storage,
      ...args,
    ],
    ready: () => mariadb.databases(),
  });
  return { mariadb, daemon };
}

/** Works beside `data`, so that an interrupted first start leaves no half-made server behind. */
async function initialise(data: string, storage: string[]): Promise<void> {
  const draft = `${data}.new`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(dirname(draft), { recursive: true });
  await mkdir(draft, { mode: 0o700 });
  await run('mariadb-install-db', [
    '--no-defaults',
    `--datadir=${draft}`,
    '--skip-test-db',
    '--skip-name-resolve',
    ...storage,
  ]);
  await rename(draft, data);
}
