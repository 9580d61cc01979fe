import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { createConnection, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { nb } from '@deuteron/ovn-schema';
import { Election, OutcomeUnknown } from '@deuteron/platform/ovsdb';
import { Unavailable } from '@deuteron/platform/runtime';
import { Daemon, eventually, freePort, freshFolder, run, startOvsdb } from '@deuteron/testing';
import { connect, dial, namesIn, nbctl } from '../../libraries/ovsdb/clients.ts';

const untilReady = (client, ready: boolean) => eventually(() => expect(client.ready).toBe(ready));
const addSwitch = (client, name: string) => client.transact([nb.insert('Logical_Switch', { name })]);

/** Stands for election, and notes in `diary` when its terms begin and end. */
function candidate(client, name: string, diary: string[]) {
  const election = new Election(client, 'duty', {
    start: () => void diary.push(`${name} starts`),
    stop: () => void diary.push(`${name} stops`),
  });
  election.start();
  return Object.assign(election, { [Symbol.asyncDispose]: () => election.stop() });
}

describe('with one server', () => {
  it('reports exactly what changed while it was away', async () => {
    await using database = await startOvsdb('OVN_Northbound');
    const [server] = database.members;
    await nbctl(database.remote, 'ls-add', 'kept', '--', 'ls-add', 'old-name', '--', 'ls-add', 'deleted');
    await using client = await connect(database.remote);
    const changes = [];
    client.table('Logical_Switch').onChange(({ old, row }) => changes.push(`${old?.name} > ${row?.name}`));
    const named = (name: string) => ({ table: 'Logical_Switch', where: [['name', '==', name]] });
    const edits = [
      { op: 'update', ...named('old-name'), row: { name: 'new-name' } },
      { op: 'delete', ...named('deleted') },
      { op: 'insert', table: 'Logical_Switch', row: { name: 'added' } },
    ];

    await server.whileStopped(async () => {
      await untilReady(client, false);
      await expect(addSwitch(client, 'refused')).rejects.toThrow(Unavailable);
      await expect(client.whenReady(1)).rejects.toThrow(database.remote);
      await run('ovsdb-tool', ['transact', server.file, JSON.stringify(['OVN_Northbound', ...edits])]);
    });

    await untilReady(client, true);
    expect(changes.sort()).toEqual(['deleted > undefined', 'old-name > new-name', 'undefined > added']);
  });

  it('empties its replica when the database is replaced by an empty one', async () => {
    await using database = await startOvsdb('OVN_Northbound');
    const [server] = database.members;
    await using client = await connect(database.remote);
    const byName = client.table('Logical_Switch').index((row) => row.name);
    await addSwitch(client, 'web');

    await server.whileStopped(async () => {
      await rm(server.file);
      await run('ovsdb-tool', ['create', server.file, '/usr/share/ovn/ovn-nb.ovsschema']);
    });

    await eventually(() => expect([client.ready, client.table('Logical_Switch').size]).toEqual([true, 0]));
    expect(byName.has('web')).toBe(false);
  });

  it('gives up on a server that hangs, and comes back with it', async () => {
    await using database = await startOvsdb('OVN_Northbound');
    await using client = await connect(database.remote, { silenceMs: 1000 });

    await database.members[0].whilePaused(async () => {
      await expect(addSwitch(client, 'perhaps')).rejects.toThrow(OutcomeUnknown);
      expect(client.ready).toBe(false);
    });

    await untilReady(client, true);
    await addSwitch(client, 'surely');
    expect(namesIn(client.table('Logical_Switch'))).toContain('surely');
  });

  it('bears with a server for as long as it took to prepare the copy', async () => {
    await using database = await startOvsdb('OVN_Northbound');
    const stalls = { monitor_cond_since: 1200, transact: 1000 };
    await using slowServer = createServer((socket) => {
      const server = createConnection(database.members[0].socket);
      socket.on('data', (request) => {
        const [, ms] = Object.entries(stalls).find(([method]) => request.includes(`"${method}"`)) ?? [];
        if (ms) setTimeout(() => server.resume(), ms);
        if (ms) server.pause();
      });
      pipeline(socket, server, socket, () => server.destroy());
    }).listen(0, '127.0.0.1');
    await once(slowServer, 'listening');
    await using client = await connect(`tcp:127.0.0.1:${slowServer.address().port}`, { silenceMs: 800 });

    await addSwitch(client, 'late');

    expect(namesIn(client.table('Logical_Switch'))).toEqual(['late']);
  });

  it('elects one client at a time, and hands over when it resigns or stops', async () => {
    await using database = await startOvsdb('OVN_Northbound');
    await using one = await connect(database.remote);
    await using two = await connect(database.remote);
    const diary = [];
    await using first = candidate(one, 'first', diary);
    await eventually(() => expect(first.leading).toBe(true));
    await using second = candidate(two, 'second', diary);

    first.resign();
    await eventually(() => expect(second.leading).toBe(true));
    await second.stop();
    await eventually(() => expect(first.leading).toBe(true));

    expect(diary).toEqual(['first starts', 'first stops', 'second starts', 'second stops', 'first starts']);
  });

  it('speaks ssl to a server that its CA signed, and to no other', async () => {
    await using database = await startOvsdb('OVN_Northbound');
    await using folder = await freshFolder();
    const file = (name: string) => `${folder.path}/${name}.pem`;
    const issue = (name: string, ...signer: string[]) =>
      run('openssl', [
        ...['req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-subj', `/CN=${name}`],
        ...['-keyout', file(`${name}-key`), '-out', file(name), ...signer],
      ]);
    await Promise.all([issue('ca'), issue('other-ca')]);
    await Promise.all(['server', 'client'].map((name) => issue(name, '-CA', file('ca'), '-CAkey', file('ca-key'))));
    const port = await freePort();
    const [{ file: data }] = database.members;
    await database.members[0].stop();
    const secure = new Daemon({
      name: 'secure',
      folder: folder.path,
      command: ['ovsdb-server', data, '--unixctl=none', `--remote=pssl:${port}:127.0.0.1`].concat([
        `--private-key=${file('server-key')}`,
        `--certificate=${file('server')}`,
        `--ca-cert=${file('ca')}`,
      ]),
    });
    await secure.start();
    await using cleanup = new AsyncDisposableStack();
    cleanup.defer(() => secure.kill());
    const remote = `ssl:127.0.0.1:${port}`;
    const as = (name: string, ca: string) => ({
      ovn: { ovn_nb_private_key: file(`${name}-key`), ovn_nb_certificate: file(name), ovn_nb_ca_cert: file(ca) },
    });

    await using trusting = await connect(remote, as('client', 'ca'));
    await addSwitch(trusting, 'web');
    expect(namesIn(trusting.table('Logical_Switch'))).toEqual(['web']);

    await using doubting = dial(remote, as('client', 'other-ca'));
    await eventually(() => expect(() => doubting.assertReady()).toThrow(/certificate/));
    await using stranger = dial(remote, as('other-ca', 'ca'));
    await eventually(() => expect(() => stranger.assertReady()).toThrow(/unknown ca|ECONNRESET|EPIPE|closed/));
    expect(() => dial(remote)).toThrow('ovn_nb_connection uses ssl, but ovn_nb_private_key is not set');
  });
});

describe('with a cluster of three', () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startOvsdb('OVN_Northbound', { clustered: true });
  });
  const untilLed = (client) => eventually(async () => expect(client.endpoint).toBe((await cluster.leader()).remote));

  it('shows a transaction as it resolves, on the leader and on a follower', async () => {
    for (const { remote } of cluster.members) {
      await using client = await connect(remote, { leaderOnly: false });
      for (let round = 0; round < 20; round++) {
        const [{ uuid }] = await addSwitch(client, 'web');
        expect(client.table('Logical_Switch').get(uuid)?.name).toBe('web');
      }
      await client.transact([nb.delete('Logical_Switch', [])]);
    }
  });

  it('follows the lead, with its lock and its rows, when the leader hands over', async () => {
    await using client = await connect(cluster.remote);
    await untilLed(client);
    const diary = [];
    await using election = candidate(client, 'duty', diary);
    await eventually(() => expect(election.leading).toBe(true));
    await addSwitch(client, 'before');
    const changes = [];
    client.table('Logical_Switch').onChange(({ row }) => changes.push(row?.name));
    const leader = await cluster.leader();

    await leader.appctl('cluster/failure-test', 'transfer-leadership');
    await eventually(() => expect([undefined, leader.remote]).not.toContain(client.endpoint));
    await untilLed(client);
    await addSwitch(client, 'after');

    expect(changes).toEqual(['after']);
    expect(namesIn(client.table('Logical_Switch'))).toContain('before');
    await eventually(() => expect(diary.slice(0, 3)).toEqual(['duty starts', 'duty stops', 'duty starts']));
  });
});
