import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { Database, sql } from '@deuteron/platform/database';
import { Config } from '@deuteron/platform/runtime';
import { freshDatabase } from '@deuteron/testing';

const onGalera = process.env.DEUTERON_TEST_GALERA ? it : it.skip;

onGalera(
  'loses no request when a Galera node stops serving and the proxy offers another',
  async () => {
    await using database = await freshDatabase({ galera: true });
    await database.sql('CREATE TABLE notes (id INT AUTO_INCREMENT PRIMARY KEY)');
    let offered = database.nodes[0];
    const proxy = createServer((client) =>
      pipeline(client, connect(offered.mariadb.port, '127.0.0.1'), client, () => undefined),
    );
    await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
    const url = database.url.replace(`:${database.mariadb.port}/`, `:${proxy.address().port}/`);
    const db = new Database(Config.fromText(`[database]\nconnection = ${url}`));
    await using cleanup = new AsyncDisposableStack();
    cleanup.defer(() => db.onApplicationShutdown());
    const write = () => db.transaction('note', (tx) => tx.execute(sql`INSERT INTO notes () VALUES ()`));
    const read = () => db.snapshot((session) => session.rows(sql`SELECT id FROM notes`));
    await Promise.all([write(), write(), write(), write()]);

    await database.sql('SET GLOBAL wsrep_reject_queries = ALL');
    offered = database.nodes[1];

    await Promise.all([write(), write(), read()]);
    expect(await read()).toHaveLength(6);
  },
  300_000,
);
