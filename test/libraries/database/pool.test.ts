// The pool of connections, behind a proxy that can be pointed at another server.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { Database, sql } from '@deuteron/platform/database';
import { Config } from '@deuteron/platform/runtime';
import { eventually, freshDatabase } from '@deuteron/testing';

const database = await freshDatabase();
await database.sql('CREATE TABLE notes (id INT AUTO_INCREMENT PRIMARY KEY)');

/** After `failOver`, the connections that are open get an error for every statement, and new ones work. */
async function pool(options = '') {
  const links = [];
  const proxy = createServer((client) => {
    const server = connect(database.mariadb.port, '127.0.0.1');
    const link = { errno: 0 };
    links.push(link);
    server.on('error', () => client.destroy()).pipe(client);
    client.on('error', () => undefined).on('close', () => server.destroy());
    client.on('data', (packet) => {
      if (!link.errno) return server.write(packet);
      const error = Buffer.from('\x0c\0\0\x01\xff..#08S01out', 'latin1');
      error.writeUInt16LE(link.errno, 5);
      client.write(error);
    });
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  const url = database.url.replace(`:${database.mariadb.port}/`, `:${proxy.address().port}/`);
  const db = new Database(Config.fromText(`[database]\nconnection = ${url}\n${options}`));
  const connectionId = async () => (await db.autocommit((session) => session.row(sql`SELECT CONNECTION_ID() id`))).id;
  await Promise.all([connectionId(), connectionId(), connectionId(), connectionId()]);
  return {
    db,
    connectionId,
    failOver: (errno) => links.forEach((link) => (link.errno = errno)),
    [Symbol.asyncDispose]: () => db.onApplicationShutdown().then(() => void proxy.close()),
  };
}

const write = (db) => db.transaction('note', (tx) => tx.execute(sql`INSERT INTO notes () VALUES ()`));
const count = async () => (await database.sql('SELECT id FROM notes')).length;

it.each([1047, 1053, 1290, 1836, 1927, 9001])('loses at most one request to error %i', async (errno) => {
  await using proxied = await pool();
  const before = await count();
  proxied.failOver(errno);

  await expect(write(proxied.db)).rejects.toThrow(/MariaDB/);
  await Promise.all([write(proxied.db), write(proxied.db), write(proxied.db), write(proxied.db)]);

  expect(await count()).toBe(before + 4);
});

it('gives work that a Galera node turned away to another node', async () => {
  await using proxied = await pool();
  const before = await count();
  proxied.failOver(1047);

  await proxied.db.autocommit((session) => session.execute(sql`INSERT INTO notes () VALUES ()`));

  expect(await count()).toBe(before + 1);
});

it('keeps a connection through an error of the statement', async () => {
  await using proxied = await pool('max_pool_size = 1\nmax_overflow = 0');
  const first = await proxied.connectionId();

  await expect(proxied.db.autocommit((session) => session.row(sql`SELECT absent`))).rejects.toThrow(/absent/);

  expect(await proxied.connectionId()).toBe(first);
});

it('replaces a connection after connection_recycle_time, however busy it is', async () => {
  await using proxied = await pool('max_pool_size = 1\nmax_overflow = 0\nconnection_recycle_time = 1');
  const first = await proxied.connectionId();

  await eventually(async () => expect(await proxied.connectionId()).not.toBe(first));
});
