// What MariaDB and MySQL do in different ways. CI runs this file on both.
import { setTimeout as sleep } from 'node:timers/promises';
import { Database, DuplicateKey, sql, updateIgnoringForeignKeys } from '@deuteron/platform/database';
import { Config } from '@deuteron/platform/runtime';
import { freshDatabase } from '@deuteron/testing';
import { Column, Entity, PrimaryGeneratedColumn } from 'typeorm';

class NoteRow {}
Entity('notes')(NoteRow);
PrimaryGeneratedColumn()(NoteRow.prototype, 'id');
Column('varchar')(NoteRow.prototype, 'title');

const database = await freshDatabase();
await database.sql('CREATE TABLE notes (id INT AUTO_INCREMENT PRIMARY KEY, title VARCHAR(20), UNIQUE KEY one (title))');
await database.sql('CREATE TABLE pins (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES notes (id))');
const db = new Database(Config.fromText(`[database]\nconnection = ${database.url}\n[deuteron]\nsql_timeout = 2`));
afterAll(() => db.onApplicationShutdown());

const socketPath = async () => (await database.sql('SELECT CONCAT(@@datadir, @@socket) AS path'))[0].path;
const titled = (...titles) => titles.map((title) => ({ title }));
const add = (...titles) => db.transaction('add', (tx) => tx.insertNumbered(NoteRow, titled(...titles)));
const stored = (ids) => database.sql('SELECT title FROM notes WHERE id IN (?) ORDER BY id', ids);

it.each([
  ['over TLS where it is offered', async () => ''],
  ['without TLS', async () => '?ssl_disabled=true'],
  ['through its socket', async () => `?unix_socket=${await socketPath()}`],
])('signs in %s to a server that has not seen the password yet', async (_, query) => {
  const fresh = new Database(Config.fromText(`[database]\nconnection = ${database.url}${await query()}`));
  await database.sql('FLUSH PRIVILEGES');

  const signedIn = fresh.autocommit((session) => session.count(NoteRow, { title: 'none' }));

  expect(await signedIn.finally(() => fresh.onApplicationShutdown())).toBe(0);
});

it('gives the ids of new rows, whatever the step between them', async () => {
  const ids = await db.transaction('add', async (tx) => {
    await tx.execute(sql`SET SESSION auto_increment_increment = 3`);
    return tx.insertNumbered(NoteRow, titled('a', 'b', 'c'));
  });

  expect(ids).toEqual([ids[0], ids[0] + 3, ids[0] + 6]);
  expect(await stored(ids)).toEqual(titled('a', 'b', 'c'));
});

it('names the key that refuses a row', async () => {
  await expect(add('twice', 'twice')).rejects.toEqual(new DuplicateKey('one', {}));
});

it('gives each of the rows that transactions compete for to one of them', async () => {
  const titles = ['r1', 'r2', 'r3', 'r4', 'r5', 'r6'];
  const free = sql`
    SELECT offer.title FROM JSON_TABLE(${JSON.stringify(['r1', ...titles])}, '$[*]' COLUMNS (title TEXT PATH '$')) offer
    WHERE NOT EXISTS (SELECT 1 FROM notes WHERE notes.title = BINARY offer.title) LIMIT 3`;
  const take = () => db.transaction('take', (tx) => tx.insertSelected(NoteRow, ['title'], free));

  const taken = [...(await Promise.all([take(), take(), take()])), await take(), await take()].flat();

  expect(taken.map(({ title }) => title).sort()).toEqual(titles);
});

it('reports a deleted row to only one of those who delete it', async () => {
  const ids = await add('d1', 'd2');
  const remove = () => db.autocommit((session) => session.deleteSelecting(NoteRow, sql`id IN (${ids})`, sql`title`));

  expect((await Promise.all([remove(), remove(), remove()])).flat()).toEqual(titled('d1', 'd2'));
});

it('ignores foreign keys for one statement only', async () => {
  const [id] = await add('pinned');
  await database.sql('INSERT INTO pins VALUES (?)', id);

  const deletion = db.transaction('move', async (tx) => {
    for (const from of [id, -id])
      expect(await tx.execute(sql`${updateIgnoringForeignKeys(sql`notes`)} SET id = -id WHERE id = ${from}`)).toBe(1);
    await tx.delete(NoteRow, { id });
  });

  await expect(deletion).rejects.toThrow(/foreign key constraint fails/);
});

it('has the server end a transaction that hangs, but not a long read', async () => {
  const [id] = await add('held');
  const [locked, freed] = [Promise.withResolvers(), Promise.withResolvers()];
  // It gets the connection that has just served a transaction.
  const reading = db.snapshot(async (session) => {
    await session.findOne(NoteRow, { id });
    await freed.promise.then(() => sleep(100));
    return session.findOne(NoteRow, { id });
  });
  const hanging = db.transaction('hang', async (tx) => {
    locked.resolve(await tx.update(NoteRow, { id }, { title: 'lost' }));
    await freed.promise;
  });
  const failure = hanging.catch((error) => error);

  await locked.promise;
  freed.resolve(await database.sql("UPDATE notes SET title = 'freed' WHERE id = ?", id));

  expect((await failure).message).toMatch(/unavailable/);
  expect(await reading).toEqual({ id, title: 'held' });
  expect(await stored([id])).toEqual(titled('freed'));
});
