// Single real things for one test or one cloud. Each can be disposed of, and more than once.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { get } from 'node:http';
import { basename, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Daemon } from '../../../tools/cloud/daemon.ts';
import { startGalera } from '../../../tools/cloud/galera.ts';
import { MariaDb } from '../../../tools/cloud/mariadb.ts';
import { Ovsdb, type SchemaName } from '../../../tools/cloud/ovn.ts';
import { RabbitMq } from '../../../tools/cloud/rabbitmq.ts';
import { startMariaDb, startRabbitMq } from '../run/servers.ts';

const runFolder = () => process.env.DEUTERON_TEST_RUN;
const freshName = () => `${basename(runFolder())}_${randomBytes(4).toString('hex')}`.toLowerCase();

async function askHost(what: 'build' | 'mariadb' | 'rabbitmq') {
  const request = get({ socketPath: join(runFolder(), 'host.sock'), path: `/${what}`, agent: false });
  const [response] = await once(request, 'response');
  const body = await text(response);
  if (response.statusCode !== 200) throw new Error(body);
  return JSON.parse(body);
}

function disposable<T extends object>(thing: T, dispose: () => Promise<unknown>): T & AsyncDisposable {
  let disposal: Promise<unknown>;
  return Object.assign(thing, { [Symbol.asyncDispose]: async () => void (await (disposal ??= dispose())) });
}

const killAll = (...daemons: Daemon[]) => Promise.all(daemons.map((daemon) => daemon.kill()));

export const built = () => askHost('build');

export async function folder(files: Record<string, string> = {}) {
  const path = await mkdtemp(join(runFolder(), 'f'));
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(path, name)), { recursive: true });
    await writeFile(join(path, name), content);
  }
  return disposable({ path }, () => rm(path, { recursive: true, force: true }));
}

export interface DatabaseOptions {
  /** Gives it a MariaDB of its own, which the test may break. A list holds more arguments for mariadbd. */
  ownServer?: boolean | string[];
  /** Puts it on a Galera cluster of its own. `url` names the first of the `nodes`. */
  galera?: boolean;
}

export async function database({ ownServer, galera }: DatabaseOptions = {}) {
  const name = freshName();
  const nodes = galera ? await startGalera((await folder()).path) : [];
  if (ownServer) nodes.push(await startMariaDb((await folder()).path, listIn(ownServer)));
  const own = nodes.at(0);
  const mariadb = own?.mariadb ?? new MariaDb(await askHost('mariadb'));
  await mariadb.createDatabase(name);

  let connecting: ReturnType<MariaDb['connect']> | undefined;
  const connect = async () => (await mariadb.connect(name)).on('error', () => (connecting = undefined));
  const disconnect = async () => {
    const connection = await connecting?.catch(() => undefined);
    connecting = undefined;
    connection?.destroy();
  };
  /** Runs a statement with `?` placeholders. */
  const sql = async (statement: string, ...values: unknown[]) => {
    try {
      return (await (await (connecting ??= connect())).query(statement, values))[0];
    } catch (error) {
      if (!error.sqlState) await disconnect();
      throw error;
    }
  };
  return disposable(
    { name, url: mariadb.url(name), mariadb, server: own?.daemon, nodes, sql, disconnect },
    async () => {
      await disconnect();
      await killAll(...nodes.map(({ daemon }) => daemon));
    },
  );
}

export interface VhostOptions {
  /** Gives it a RabbitMQ of its own, which the test may break. A list holds more lines for rabbitmq.conf. */
  ownServer?: boolean | string[];
}

export async function vhost({ ownServer }: VhostOptions = {}) {
  const name = freshName();
  const own = ownServer ? await startRabbitMq((await folder()).path, listIn(ownServer)) : undefined;
  const rabbitmq = own?.rabbitmq ?? new RabbitMq(await askHost('rabbitmq'));
  await rabbitmq.createVhost(name);
  const urls = { transportUrl: rabbitmq.transportUrl(name), amqpUrl: rabbitmq.amqpUrl(name) };
  return disposable({ name, ...urls, rabbitmq, server: own?.daemon }, async () => {
    if (own) await killAll(own.daemon, own.epmd);
  });
}

export async function ovsdb(schema: SchemaName, { clustered = false } = {}) {
  const database = await Ovsdb[clustered ? 'cluster' : 'standalone']((await folder()).path, 'ovsdb', schema);
  await database.start();
  return disposable(database, () => killAll(...database.members));
}

const listIn = (option: true | string[]) => (option === true ? [] : option);
