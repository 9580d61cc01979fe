import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { announce, NOTIFICATIONS, NOVA } from '@deuteron/bus';
import { NovaRelay } from '@deuteron/integrations/nova';
import { Database, Destination, listSetAside, Relay } from '@deuteron/platform/database';
import { Config, silenceLogging, Unavailable } from '@deuteron/platform/runtime';
import { eventually, freshDatabase } from '@deuteron/testing';
import { NotificationRelay } from '../../../libs/integrations/notifications/src/notification-relay.ts';
import { Outbox1798000000001 } from '../../../libs/model/src/schema/migrations/outbox.ts';
import { SetAside1798000000140 } from '../../../libs/model/src/schema/migrations/set-aside.ts';

silenceLogging();
const database = await freshDatabase();
for (const Migration of [Outbox1798000000001, SetAside1798000000140]) await new Migration().up({ query: database.sql });
const db = new Database(Config.fromText(`[database]\nconnection = ${database.url}`));
afterAll(() => db.onApplicationShutdown());
afterEach(() =>
  Promise.all(['deuteron_outbox', 'deuteron_set_aside'].map((table) => database.sql('DELETE FROM ??', table))),
);

const PEER = new Destination('peer');
const setAside = () => db.autocommit(listSetAside);
const outbox = () => database.sql('SELECT items FROM deuteron_outbox');
const drained = () => eventually(async () => expect([await outbox(), await setAside()]).toEqual([[], []]));
const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Each of `rows` is the items of one commit. */
const commit = (destination, ...rows) =>
  database.sql(
    'INSERT INTO deuteron_outbox (destination, items, created_at) SELECT ?, items, NOW(6) FROM JSON_TABLE(?, "$[*]" COLUMNS (items JSON PATH "$")) AS each_row',
    destination.name,
    JSON.stringify(rows),
  );

/** An item is `<key> <anything>`, and the key's first letter is its project. `answer` may throw or wait. */
function startRelay(answer, more = {}) {
  const delivered = [];
  const relay = new Relay(db, PEER, {
    keysOf: (item) => [item.split(' ')[0]],
    projectOf: (item) => item[0],
    describe: (item) => item,
    concurrency: 1,
    keysPerCall: 1,
    itemsPerKey: 1,
    backoff: { firstMs: 1, maxMs: 1 },
    async deliver(pending) {
      for (const { item } of pending) await answer(item);
      delivered.push(...pending.map(({ item }) => item));
    },
    ...more,
  });
  relay.start();
  return { delivered, relay, [Symbol.asyncDispose]: () => relay.stop() };
}

const failOn = (bad, error) => (item) => {
  if (item === bad) throw error;
};

it('sets aside the one item that fails in a call, and its successor keeps the later ones of that key behind it', async () => {
  const options = { keysPerCall: 10, itemsPerKey: 10 };
  const refusing = failOn('a 1', new Error('no \u{1f4a5}\0 way'));
  await commit(PEER, ['a 1', 'b 1'], ['a 2', 'b 2']);
  {
    await using first = startRelay(refusing, options);
    await eventually(async () => expect(await outbox()).toEqual([]));
    expect(first.delivered).toEqual(['b 1', 'b 2']);
  }

  await commit(PEER, ['a 3', 'c 1']);
  let answer = refusing;
  await using second = startRelay((item) => answer(item), options);
  await eventually(async () => expect(await outbox()).toEqual([]));
  const [{ id }] = await setAside();
  expect(await setAside()).toMatchObject([
    { subject: 'a 1', behind: null, error: 'no way' },
    { subject: 'a 2', behind: id, error: 'no way' },
    { subject: 'a 3', behind: id },
  ]);

  answer = () => undefined;
  await drained();
  expect(second.delivered).toEqual(['c 1', 'a 1', 'a 2', 'a 3']);
});

it('sets nothing aside during an outage', async () => {
  let refusals = 0;
  await commit(PEER, ['a 1', 'b 1'], ['a 2']);
  await using peer = startRelay(async () => {
    if (++refusals > 4) return;
    expect(await setAside()).toEqual([]);
    throw new Unavailable('Peer', 'refused');
  });

  await drained();
  expect(peer.delivered.filter((item) => item[0] === 'a')).toEqual(['a 1', 'a 2']);
  expect(peer.delivered).toHaveLength(3);
});

it('sets aside an item that looks like an outage once others pass', async () => {
  await commit(PEER, ['a 1'], ['b 1']);
  await using peer = startRelay(failOn('a 1', new Unavailable('Peer', 'it answered 503')));

  await eventually(async () =>
    expect(await setAside()).toMatchObject([{ subject: 'a 1', error: 'Peer: it answered 503' }]),
  );
  expect(peer.delivered).toEqual(['b 1']);
});

it("serves a project in the middle of another's backlog, which is longer than one read", async () => {
  await commit(PEER, ...numbered(300, (index) => [`a${index}`]), ['b'], ...numbered(100, (index) => [`a${index}`]));
  await using peer = startRelay(() => undefined);

  await eventually(() => expect(peer.delivered).toContain('b'));
  expect(peer.delivered.indexOf('b')).toBeLessThan(5);
});

it('leaves its successor only the undelivered part of a commit, once a later one has gone', async () => {
  const gate = Promise.withResolvers();
  await commit(PEER, ['a 1', 'b 1'], ['a 2']);
  await using _peer = startRelay((item) => item === 'b 1' && gate.promise, { concurrency: 2 });

  await eventually(async () => expect(await outbox()).toEqual([{ items: '["b 1"]' }])).finally(gate.resolve);
});

it('reads no more for an item when thousands are set aside', async () => {
  await database.sql(`
    INSERT INTO deuteron_set_aside (destination, order_key, holds_up, item, subject, created_at, attempts, retry_at)
    SELECT 'peer', SHA2(seq, 256), TRUE, '"x"', 'x', NOW(6), 1, NOW(6) + INTERVAL 1 HOUR FROM seq_1_to_3000`);
  const own = new Database(
    Config.fromText(`[database]\nconnection = ${database.url}\nmax_pool_size = 1\nmax_overflow = 0`),
  );
  const rowsRead = async () => {
    const counters = await own.autocommit((session) => session.rows({ text: "SHOW SESSION STATUS LIKE 'Rows_read'" }));
    return Number(counters[0].Value);
  };
  const peer = {
    keysOf: (item) => [item],
    concurrency: 1,
    keysPerCall: 1,
    itemsPerKey: 1,
    deliver: async () => undefined,
  };
  const relay = new Relay(own, PEER, peer);
  const before = await rowsRead();

  await commit(PEER, ['a'], ['b']);
  relay.start();
  await eventually(async () => expect(await outbox()).toEqual([]));
  await relay.stop();

  const read = (await rowsRead()) - before;
  await own.onApplicationShutdown();
  expect(read).toBeGreaterThan(2);
  expect(read).toBeLessThan(50);
});

it('keeps behind a held notification only those of its object and of its children', async () => {
  const published = [];
  const relay = new NotificationRelay(db, { publish: async ({ event_type }) => void published.push(event_type) });
  const notify = async (event_type, payload, held = false) => {
    const { receipts } = await db.commit('notify', async (tx) => {
      announce(tx, { project_id: 'one' }, event_type, payload);
      if (held) tx.outbox.hold(NOTIFICATIONS, 3_600_000);
    });
    return receipts.get(NOTIFICATIONS);
  };
  const held = await notify('network.create.end', { networks: [{ id: 'n1' }, { id: 'n2' }] }, true);
  const withdrawn = await notify('router.create.end', { router: { id: 'r1' } }, true);
  await notify('tag.create.end', { obj_resource_id: 'r1', tags: ['x'] });
  await notify('network.delete.end', { network_id: 'n2' });
  await notify('subnet.create.end', { subnet: { id: 's1', network_id: 'n1' } });
  await notify('port.update.end', { port: { id: 'p1', network_id: 'n3' } });

  relay.start();
  await using _stop = { [Symbol.asyncDispose]: () => relay.stop() };
  await eventually(() => expect(published).toEqual(['port.update.end']));
  relay.wake([held]);
  await eventually(() =>
    expect(published.slice(1)).toEqual(['network.create.end', 'network.delete.end', 'subnet.create.end']),
  );
  await database.sql('DELETE FROM deuteron_outbox WHERE id = ?', withdrawn);
  await eventually(() => expect(published.slice(4)).toEqual(['tag.create.end']));
});

it.each([
  ['answers 504 for one server', 1, 504],
  ['answers 503 for one server', 1, 503],
  ['answers 500 for 200 servers', 200, 500],
  ['hangs for more servers than there are calls at once', 12, undefined],
])('tells Nova of other servers while it %s', async (_what, count, status) => {
  const [heard, hanging] = [[], []];
  let broken = true;
  const nova = createServer(async (request, response) => {
    const { events } = await json(request);
    const accept = () => {
      heard.push(...events.map(({ server_uuid, tag }) => `${server_uuid} ${tag}`));
      response.end(JSON.stringify({ events: events.map((event) => ({ ...event, code: 200 })) }));
    };
    if (!broken || !events.some(({ server_uuid }) => server_uuid.startsWith('bad'))) accept();
    else if (status) response.writeHead(status).end('{"message": "the cell is down"}');
    else hanging.push(accept);
  });
  await once(nova.listen(0, '127.0.0.1'), 'listening');
  const config = Config.fromText(
    `[nova]\nauth_type = none\ntimeout = 3600\nendpoint_override = http://127.0.0.1:${nova.address().port}`,
  );
  let duty;
  const relay = new NovaRelay(config, db, { runWhileHeld: (_name, each) => (duty = each).start() });
  const plugged = (server_uuid, tag = 1) => [{ name: 'network-vif-plugged', server_uuid, tag }];
  await commit(NOVA, ...numbered(count, (index) => plugged(`bad${index}`)), plugged('bad0', 2), plugged('first'));

  relay.onApplicationBootstrap();
  await using _stop = {
    [Symbol.asyncDispose]: () => Promise.all([duty.stop(), relay.onApplicationShutdown(), nova.close()]),
  };
  await eventually(() => expect(heard).toEqual(['first 1']));
  await commit(NOVA, plugged('second'));
  relay.wake();
  await eventually(() => expect(heard).toEqual(['first 1', 'second 1']));
  await eventually(async () => {
    const errors = (await setAside()).map(({ error }) => error);
    if (status)
      expect(errors).toEqual(Array(count + 1).fill(`Nova: it answered ${status}: {"message":"the cell is down"}`));
    else expect(hanging).toHaveLength(count);
  });

  broken = false;
  for (const accept of hanging) accept();
  await database.sql('UPDATE deuteron_set_aside SET retry_at = NOW(6) WHERE retry_at IS NOT NULL');
  await drained();
  expect(heard).toHaveLength(count + 3);
  expect(heard.filter((each) => each.startsWith('bad0 '))).toEqual(['bad0 1', 'bad0 2']);
});
