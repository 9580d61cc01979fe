// The engine alone, on a real ovsdb-server, with a small catalog that has one of each sort of row.
import 'reflect-metadata';
import { Catalog, Comparison, defineExtension, Kind, Rows } from '@deuteron/backends/ovn/engine';
import { nb } from '@deuteron/ovn-schema';
import { Config } from '@deuteron/platform/runtime';
import { OvnReader, startOvsdb } from '@deuteron/testing';
import * as fc from 'fast-check';
import { workOf } from '../../../../libs/backends/ovn/engine/src/keys.js';
import { operationsFor } from '../../../../libs/backends/ovn/engine/src/operations.js';

const GROUPS = ['g1', 'g2'];
const PORTS = ['p1', 'p2', 'p3'];
const KEYS = [...GROUPS.map((id) => `group:${id}`), ...PORTS.map((id) => `port:${id}`)];

let world = { groups: [], ports: [] };
const from = (list) => async (_, ids) => world[list].filter(({ id }) => ids.includes(id));
const owner = ({ external_ids }) => external_ids.owner;

const lan = new Rows('Logical_Switch', { owner, columns: ['name'], mapKeys: { external_ids: ['owner'] } });
const [lanPorts, lanAcls] = [lan.holder('ports'), lan.holder('acls')];
const dhcp = new Rows('DHCP_Options', { owner, columns: ['options'], mapKeys: { external_ids: ['owner'] } });
const acl = new Rows('ACL', {
  nested: ({ action }) => action === 'allow',
  heldBy: [lanAcls],
  identifiedBy: ['priority'],
  columns: ['action', 'direction', 'match'],
});
const member = new Rows('Logical_Switch_Port', {
  owner,
  heldBy: [lanPorts],
  columns: ['name', 'addresses', 'tag_request', 'dhcpv4_options'],
  mapKeys: { external_ids: ['owner', 'label'] },
});
const colour = member.amendment({ mapKeys: { external_ids: ['colour'] } });

const catalog = new Catalog([
  new Kind({
    name: 'group',
    source: GROUPS,
    owns: [lan, dhcp, acl],
    load: from('groups'),
    desired: ({ id, priorities, options, match }) => [
      lan.row({ name: id, external_ids: { owner: id } }),
      dhcp.row({ options, external_ids: { owner: id } }),
      ...priorities.map((priority) =>
        acl.row({ priority, match, action: 'allow', direction: 'to-lport' }, lanAcls.of(id)),
      ),
    ],
  }),
  new Kind({
    name: 'port',
    source: PORTS,
    owns: [member],
    load: from('ports'),
    desired: ({ id, group, addresses, tag, label, served }) => [
      member.row(
        {
          name: id,
          addresses,
          tag_request: tag,
          dhcpv4_options: served ? dhcp.ref(group) : null,
          external_ids: { owner: id, label },
        },
        lanPorts.of(group),
      ),
    ],
  }).with(
    defineExtension({ owns: [colour], desired: (port) => [colour.row({ external_ids: { colour: port.colour } })] }),
  ),
]);

const word = fc.constantFrom('a', 'b', '');
const maybe = (values) => fc.option(values, { nil: undefined });
const each = (ids, fields) => fc.tuple(...ids.map((id) => fc.record({ id: fc.constant(id), ...fields })));
const worlds = fc.tuple(fc.subarray(GROUPS, { minLength: 1 }), fc.subarray(PORTS)).chain(([groups, ports]) =>
  fc.record({
    groups: each(groups, {
      priorities: fc.subarray([1, 2, 3]),
      options: fc.dictionary(word, word, { noNullPrototype: true }),
      match: word,
    }),
    ports: each(ports, {
      group: fc.constantFrom(...groups),
      addresses: fc.subarray(['x', 'y']),
      tag: maybe(fc.nat(3)),
      label: maybe(word),
      colour: maybe(word),
      served: fc.boolean(),
    }),
  }),
);

const server = await startOvsdb('OVN_Northbound');
const reader = new OvnReader(server);
const noDatabase = { snapshot: (body) => body({ rows: async () => [] }) };
const config = Config.fromText(`[ovn]\novn_nb_connection = ${server.remote}`);
const { northbound, planner } = new Comparison(config, noDatabase, catalog);
await northbound.start().whenReady(10_000);
afterAll(() => northbound.stop());

const empty = () => northbound.transact([nb.delete('Logical_Switch', []), nb.delete('DHCP_Options', [])]);
beforeEach(empty);

async function become(next, keys = KEYS) {
  world = next;
  const { edits, failures } = await planner.plan(workOf(keys, 'change'));
  await northbound.transact(operationsFor(edits));
  return failures;
}

/** Northbound with each reference replaced by what it points at. */
async function content() {
  const tables = await Promise.all(
    ['Logical_Switch', 'DHCP_Options', 'Logical_Switch_Port', 'ACL'].map((table) => reader.rows(table)),
  );
  const byUuid = new Map(tables.flat().map(({ _uuid, ...row }) => [_uuid, { ...row, _version: null }]));
  const show = (value) => {
    if (Array.isArray(value)) return value.map(show).sort();
    return byUuid.has(value)
      ? JSON.stringify(
          Object.entries(byUuid.get(value))
            .sort()
            .map(([column, datum]) => [column, show(datum)]),
        )
      : value;
  };
  return show([...byUuid.keys()]);
}

const vandalism = fc.subarray([
  nb.update('Logical_Switch_Port', [], { addresses: ['z'], tag_request: 9, dhcpv4_options: null }),
  nb.setKeys('Logical_Switch_Port', [], 'external_ids', { label: 'z', colour: null }),
  nb.update('ACL', [], { match: 'z', priority: 1 }),
  nb.update('Logical_Switch', [['name', '==', 'g2']], { ports: [], acls: [] }),
  nb.delete('DHCP_Options', []),
  nb.insert('DHCP_Options', { external_ids: { owner: 'g1' } }, 'duplicate'),
]);

it('reaches from any state, however damaged, what a rebuild from nothing gives', async () => {
  await fc.assert(
    fc.asyncProperty(worlds, vandalism, worlds, async (before, damage, after) => {
      await become(before);
      await northbound.transact(damage);
      expect(await become(after)).toEqual(new Map());
      expect((await planner.plan(workOf(KEYS, 'sweep'))).edits).toEqual([]);

      const reached = await content();
      await empty();
      await become(after);
      expect(reached).toEqual(await content());
    }),
    { seed: 1, numRuns: 60 },
  );
});

it('never touches a row, column or key that it does not own', async () => {
  await fc.assert(
    fc.asyncProperty(worlds, worlds, async (before, after) => {
      const [{ id: group }] = before.groups;
      fc.pre(after.groups.some(({ id }) => id === group));
      await empty();
      await become(before);
      await northbound.transact([
        nb.insert('ACL', { action: 'drop', direction: 'to-lport', priority: 1, match: 'theirs' }, 'acl'),
        nb.insert('Logical_Switch_Port', { name: 'theirs' }, 'port'),
        nb.mutate(
          'Logical_Switch',
          [['name', '==', group]],
          [
            ['acls', 'insert', ['acl']],
            ['ports', 'insert', ['port']],
          ],
        ),
        nb.update('Logical_Switch_Port', [], { type: 'theirs' }),
        nb.setKeys('Logical_Switch_Port', [], 'external_ids', { theirs: 'yes' }),
      ]);

      await become(after);

      const kept = before.ports.filter(({ id }) => after.ports.some((port) => port.id === id));
      expect(
        await reader.rows('Logical_Switch_Port', { type: 'theirs', external_ids: { theirs: 'yes' } }),
      ).toHaveLength(kept.length + 1);
      expect(await reader.rows('ACL', { match: 'theirs' })).toHaveLength(1);
    }),
    { seed: 1, numRuns: 40 },
  );
});

const g1 = { id: 'g1', priorities: [], options: {}, match: '' };

it("brings in a key's prerequisites, and fails only the key whose parent does not exist", async () => {
  const ports = [
    { id: 'p1', group: 'g1', served: true },
    { id: 'p2', group: 'g2' },
  ];
  const failures = await become({ groups: [g1], ports }, ['port:p1', 'port:p2']);

  expect([...failures]).toEqual([['port:p2', expect.stringContaining('Logical_Switch row of group:g2')]]);
  expect(await reader.rows('Logical_Switch_Port')).toMatchObject([{ name: 'p1', dhcpv4_options: expect.any(String) }]);
});

it('is refused when a parent goes between the plan and the commit', async () => {
  await become({ groups: [g1], ports: [] });
  world = { groups: [g1], ports: [{ id: 'p1', group: 'g1' }] };
  const { edits } = await planner.plan(workOf(['port:p1'], 'change'));
  await empty();

  await expect(northbound.transact(operationsFor(edits))).rejects.toThrow('wait on Logical_Switch');
});
