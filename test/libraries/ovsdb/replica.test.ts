import { nb } from '@deuteron/ovn-schema';
import { sizeOfMap, UnstorableText } from '@deuteron/platform/ovsdb';
import { eventually, OvnReader, startOvsdb } from '@deuteron/testing';
import * as fc from 'fast-check';
import { connect, namesIn, nbctl } from './clients.ts';

const database = await startOvsdb('OVN_Northbound');
const { remote } = database;
const reader = new OvnReader(database);

beforeEach(async () => {
  await using client = await connect(remote);
  await client.transact([nb.delete('Logical_Switch', []), nb.delete('Address_Set', [])]);
});

describe('a transaction', () => {
  it('is in the replica when it resolves, with references by UUID or by name', async () => {
    await using client = await connect(`unix:${database.members[0].socket}`);
    const first = nb.insert('Logical_Switch_Port', { name: 'first', tag: 7, addresses: ['unknown', 'unknown'] });
    const second = nb.insert('Logical_Switch_Port', { name: 'second' }, 'row2');
    const web = nb.insert('Logical_Switch', { name: 'web', ports: [first.uuid, second.uuid] });

    const results = await client.transact([web, first, second]);

    const ports = client.table('Logical_Switch_Port');
    expect(ports.get(first.uuid)).toEqual({
      _uuid: first.uuid,
      name: 'first',
      tag: 7,
      up: null,
      addresses: new Set(['unknown']),
    });
    expect(client.table('Logical_Switch').get(web.uuid).ports).toEqual(new Set([first.uuid, results[2].uuid]));

    await client.transact([nb.update('Logical_Switch_Port', first.uuid, { tag: null, up: true })]);
    expect(ports.get(first.uuid)).toMatchObject({ tag: null, up: true });
  });

  it('changes nothing when a guard fails, and names that guard', async () => {
    await using client = await connect(remote);
    const web = nb.insert('Logical_Switch', { name: 'web', external_ids: { token: 'new', other: 'kept' } });
    await client.transact([web]);
    const failing = [
      nb.exists('Logical_Switch', [['external_ids', 'includes', { token: 'old' }]]),
      nb.absent('Logical_Switch', [['name', '==', 'web']]),
      nb.wait('Logical_Switch', web.uuid, { name: 'db' }),
    ];

    for (const operation of failing) {
      await expect(client.transact([nb.insert('Address_Set', { name: 'a' }), operation])).rejects.toMatchObject({
        reason: 'timed out',
        operation,
      });
    }

    expect(await reader.rows('Address_Set')).toEqual([]);
    await client.transact([nb.exists('Logical_Switch', [['external_ids', 'includes', { token: 'new' }]])]);
  });

  it('reports a commit that breaks a constraint', async () => {
    await using client = await connect(remote);
    const twins = [nb.insert('Address_Set', { name: 'twin' }), nb.insert('Address_Set', { name: 'twin' })];
    await expect(client.transact(twins)).rejects.toMatchObject({
      reason: 'constraint violation',
      operation: undefined,
    });
  });

  it.each(['a\0b', 'lone \ud800'])('refuses the text %j and keeps its connection', async (name) => {
    await using client = await connect(remote);
    await expect(client.transact([nb.insert('Logical_Switch', { name })])).rejects.toThrow(UnstorableText);
    await client.transact([nb.insert('Logical_Switch', { name: '"}{\\ 😀' })]);
    expect(namesIn(client.table('Logical_Switch'))).toEqual(['"}{\\ 😀']);
  });

  it('leaves out the tables and columns that an older server lacks', async () => {
    const monitor = {
      Logical_Switch: { columns: ['name'] },
      NAT: { columns: ['match'] },
      Network_Function: { columns: ['name'] },
    };
    await using client = await connect(remote, { monitor });
    const nat = nb.insert('NAT', { type: 'snat', external_ip: '192.0.2.1', logical_ip: '10.0.0.0/8', match: 'ip4' });
    const [lacksColumn, lacksTable] = [!client.supports('NAT', 'match'), !client.supports('Network_Function')];

    const results = await client.transact([
      nb.delete('Network_Function', []),
      nat,
      nb.insert('Logical_Router', { nat: [nat.uuid] }),
    ]);

    expect(results.map(({ count }) => count)).toEqual([lacksTable ? undefined : 0, undefined, undefined]);
    expect(client.table('NAT').get(nat.uuid).match).toBe(lacksColumn ? '' : 'ip4');
    expect(await reader.find('NAT', { _uuid: nat.uuid })).toMatchObject({ external_ip: '192.0.2.1' });
  });
});

describe('the replica', () => {
  it('equals the database, and so do its indexes and its reports, after any changes', async () => {
    await using client = await connect(remote);
    const sets = client.table('Address_Set');
    const byOwner = sets.index((row) => row.external_ids.owner);
    const byKey = sets.index((row) => Object.keys(row.external_ids));
    const byAddress = sets.indexMembers('addresses');
    const reported = new Map();
    const stop = sets.onChange((change) => {
      const before = reported.get(change.uuid) ?? new Set();
      const { added, removed } = change.members('addresses');
      // Left as it was if the old row is wrong, which the comparison below then shows.
      if (before.symmetricDifference(change.old?.addresses ?? new Set()).size > 0) return;
      reported.set(change.uuid, before.difference(new Set(removed)).union(new Set(added)));
    });

    // Ranges make sets on both sides of the size at which they are edited in place.
    const range = fc.tuple(fc.nat(100), fc.nat(100));
    const addresses = range.map(([from, length]) => Array.from({ length }, (_, n) => `10.0.0.${from + n}`));
    const keys = fc.dictionary(fc.constantFrom('owner', 'a', 'constructor'), fc.constantFrom('x', 'y', null));
    const edit = fc.oneof(
      addresses.map((some) => (uuid) => nb.mutate('Address_Set', uuid, [['addresses', 'insert', some]])),
      addresses.map((some) => (uuid) => nb.mutate('Address_Set', uuid, [['addresses', 'delete', some]])),
      addresses.map((some) => (uuid) => nb.update('Address_Set', uuid, { addresses: some })),
      keys.map((entries) => (uuid) => nb.setKeys('Address_Set', uuid, 'external_ids', entries)),
    );

    await fc.assert(
      fc.asyncProperty(fc.array(fc.array(edit, { maxLength: 2 }), { maxLength: 6 }), async (transactions) => {
        const { uuid, ...insert } = nb.insert('Address_Set', { name: 'set' });
        await client.transact([nb.delete('Address_Set', []), { ...insert, uuid }]);
        for (const edits of transactions) await client.transact(edits.map((apply) => apply(uuid)));

        const { addresses, external_ids } = await reader.find('Address_Set');
        expect([...sets]).toEqual([{ _uuid: uuid, name: 'set', addresses: new Set(addresses), external_ids }]);
        expect(reported.get(uuid)).toEqual(new Set(addresses));
        expect(new Set(byAddress.keys())).toEqual(new Set(addresses));
        expect(new Set(byKey.keys())).toEqual(new Set(Object.keys(external_ids)));
        expect([...byOwner.keys()]).toEqual(external_ids.owner ? [external_ids.owner] : []);
      }),
      { seed: 7047, numRuns: 40 },
    );
    stop();
  });

  it('adds one member to a large set without copying it', async () => {
    const addresses = Array.from({ length: 50_000 }, (_, n) => `2001:db8::${n.toString(16)}`);
    const large = nb.insert('Address_Set', { name: 'large', addresses });
    await using client = await connect(remote);
    await client.transact([large]);
    const sets = client.table('Address_Set');
    const before = sets.get(large.uuid).addresses;
    const differences = [];
    sets.onChange((change) => differences.push(change.members('addresses')));

    await client.transact([nb.mutate('Address_Set', large.uuid, [['addresses', 'insert', ['192.0.2.1']]])]);

    expect(differences).toEqual([{ added: ['192.0.2.1'], removed: [] }]);
    expect(sets.get(large.uuid).addresses === before).toBe(true);
    expect(before.size).toBe(50_001);
  });

  it.each([3, 1000])('follows the entries of a map of %i, and copies only a small one', async (size) => {
    const entries = Object.fromEntries(Array.from({ length: size }, (_, n) => [`key${n}`, `value${n}`]));
    const web = nb.insert('Logical_Switch', { name: 'web', external_ids: entries });
    await using client = await connect(remote);
    await client.transact([web]);
    const switches = client.table('Logical_Switch');
    const byValue = switches.indexEntries('external_ids', (_, value) => [value]);
    const before = switches.get(web.uuid).external_ids;
    const former = [];
    switches.onChange(({ old }) => former.push(old.external_ids));
    const added = { key1: 'value2', ['__proto__']: 'new', other: 'new' };

    await client.transact([nb.setKeys('Logical_Switch', web.uuid, 'external_ids', { key0: null, ...added })]);

    const after = switches.get(web.uuid).external_ids;
    const kept = { ...entries };
    delete kept.key0;
    expect(Object.entries(after).sort()).toEqual(Object.entries({ ...kept, ...added }).sort());
    expect(sizeOfMap(after)).toBe(size + 1);
    expect(after === before).toBe(size === 1000);
    expect(former).toEqual([entries]);
    expect(['value0', 'value1', 'value2'].map((value) => byValue.get(web.uuid, value))).toEqual([
      [],
      [],
      ['key2', 'key1'],
    ]);
  });

  it('holds only the rows that meet its conditions, which can change', async () => {
    const monitor = {
      Logical_Switch: {
        columns: ['name'],
        anyOf: [
          ['name', '==', 'a'],
          ['name', '==', 'b'],
        ],
      },
    };
    await using client = await connect(remote, { monitor });
    const switches = client.table('Logical_Switch');
    await nbctl(remote, 'ls-add', 'a', '--', 'ls-add', 'b', '--', 'ls-add', 'c');
    await eventually(() => expect(namesIn(switches)).toEqual(['a', 'b']));

    await client.setConditions('Logical_Switch', [['name', '==', 'c']]);
    expect(namesIn(switches)).toEqual(['c']);

    await client.setConditions('Logical_Switch', []);
    expect(switches.size).toBe(0);
  });
});
