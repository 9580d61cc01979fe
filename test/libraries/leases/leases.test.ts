import { Database, Destination, Leases, Relay } from '@deuteron/platform/database';
import { defineService, ServiceSession } from '@deuteron/platform/identity';
import { Config, currentTerm, silenceLogging, Task, Term } from '@deuteron/platform/runtime';
import { eventually, freshDatabase, StandIn } from '@deuteron/testing';
import { Guards1798000000020 } from '../../../libs/model/src/schema/migrations/guards.ts';
import { Leases1798000000100 } from '../../../libs/model/src/schema/migrations/leases.ts';
import { Outbox1798000000001 } from '../../../libs/model/src/schema/migrations/outbox.ts';
import { SetAside1798000000140 } from '../../../libs/model/src/schema/migrations/set-aside.ts';

silenceLogging();
const database = await freshDatabase({ galera: process.env.DEUTERON_TEST_GALERA !== undefined });
for (const Migration of [Outbox1798000000001, Guards1798000000020, Leases1798000000100, SetAside1798000000140])
  await new Migration().up({ query: database.sql });

/** What one copy of a service has. On Galera it uses the given node, and the test's own statements use node 0. */
function startCopy(node = 1) {
  const url = new URL(database.url);
  if (database.nodes.length > 0) url.port = `${database.nodes[node % database.nodes.length].mariadb.port}`;
  const db = new Database(Config.fromText(`[database]\nconnection = ${url}`));
  const leases = new Leases(db);
  const stop = () => leases.onModuleDestroy().then(() => db.onApplicationShutdown());
  let stopped;
  return { db, leases, [Symbol.asyncDispose]: () => (stopped ??= stop()) };
}

const noting = (diary, name) => ({
  start: () => void diary.push(`${name} starts`),
  stop: async () => void diary.push(`${name} stops`),
});
const takeAway = (name) =>
  database.sql(
    "UPDATE deuteron_leases SET holder = 'other', term = term + 1, expires_at = NOW(6) + INTERVAL 1 HOUR WHERE name = ?",
    name,
  );
const expire = (name) => database.sql('UPDATE deuteron_leases SET expires_at = NOW(6) WHERE name = ?', name);

it('elects one of many copies, and passes the lease on as each stops, without letting it expire', async () => {
  const all = Array.from({ length: 6 }, (_, index) => startCopy(index));
  const diary = [];
  for (const [index, { leases }] of all.entries()) leases.runWhileHeld('crowded', noting(diary, index));

  const expected = [];
  for (let turn = 0; turn < all.length; turn++) {
    await eventually(() => expect(diary.length).toBeGreaterThan(expected.length));
    const index = parseInt(diary[expected.length]);
    expected.push(`${index} starts`, `${index} stops`);
    await all[index][Symbol.asyncDispose]();
  }

  expect(diary).toEqual(expected);
  expect(
    await database.sql("SELECT term, expires_at <= NOW(6) AS free FROM deuteron_leases WHERE name = 'crowded'"),
  ).toMatchObject([{ term: all.length, free: 1 }]);
});

it('renews all leases of a process with one statement, and stops only the duty whose lease was taken', async () => {
  await using copy = startCopy();
  const diary = [];
  for (const name of ['first', 'second']) copy.leases.runWhileHeld(name, noting(diary, name));
  await eventually(() => expect(diary).toHaveLength(2));
  const expiries = () =>
    database.sql("SELECT DISTINCT expires_at FROM deuteron_leases WHERE name IN ('first', 'second')");
  const before = await expiries();
  await eventually(async () => expect(await expiries()).not.toEqual(before));
  expect(await expiries()).toHaveLength(1);

  await takeAway('second');
  await eventually(() => expect(diary.slice(2)).toEqual(['second stops']));
  await expire('second');
  await eventually(() => expect(diary.slice(2)).toEqual(['second stops', 'second starts']));
});

it('keeps a relay that was replaced during a delivery from deleting or reading rows', async () => {
  await using copy = startCopy();
  const destination = new Destination('fenced');
  const delivered = [];
  const relay = new Relay(copy.db, destination, {
    keysOf: (item) => [item],
    describe: (item) => item,
    concurrency: 1,
    keysPerCall: 1,
    itemsPerKey: 1,
    async deliver(pending) {
      delivered.push(...pending.map(({ item }) => item));
      if (delivered.length === 1) await takeAway('fenced');
      relay.wake();
    },
  });
  await copy.db.transaction('add', async (tx) => tx.outbox.add(destination, 'event'));
  const diary = [];

  copy.leases.runWhileHeld('fenced', relay, noting(diary, 'relay'));

  await eventually(() => expect(diary).toEqual(['relay starts', 'relay stops']));
  expect(delivered).toEqual(['event']);
  expect(await database.sql('SELECT id FROM deuteron_outbox')).toHaveLength(1);
  await expire('fenced');
  await eventually(async () => expect(await database.sql('SELECT id FROM deuteron_outbox')).toHaveLength(0));
});

it('ends a term by itself when no renewal gets through', async () => {
  await using copy = startCopy(0);
  let term;
  copy.leases.runWhileHeld('blocked', new Task('note the term', async () => (term ??= currentTerm())));
  await eventually(() => expect(term.active).toBe(true));

  await database.sql('START TRANSACTION');
  await database.sql("SELECT 1 FROM deuteron_leases WHERE name = 'blocked' FOR UPDATE");
  await eventually(() => expect(term.signal.aborted).toBe(true));
  await database.sql('COMMIT');

  expect(term.active).toBe(false);
});

describe("a duty's HTTP request", () => {
  const peer = new (class extends StandIn {
    answer = () => ({ status: 200 });
  })();
  let session;
  beforeAll(async () => {
    await peer.start();
    const config = Config.fromText(`[peer]\nauth_type = none\nendpoint_override = ${peer.origin}`);
    session = new ServiceSession(config, defineService({ name: 'Peer', section: 'peer', type: 'peer' }));
  });
  afterAll(() => Promise.all([session.close(), peer.stop()]));

  it('is not sent by a process that wakes after its term, even before a timer has run', async () => {
    const term = new Term('duty', 1, performance.now() + 20);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);

    await expect(term.run(() => session.request('POST', '/'))).rejects.toThrow('no longer holds it');
    expect(peer.requests).toEqual([]);
  });

  it('is abandoned when the term ends', () =>
    peer.whilePaused(async () => {
      const term = new Term('duty', 1, performance.now() + 60_000);
      const request = term.run(() => session.request('POST', '/', { timeoutMs: 600_000 }));
      await eventually(() => expect(peer.requests).toHaveLength(1));

      term.end();

      await expect(request).rejects.toThrow('no longer holds it');
    }));
});
