// The queue and the writer on a real ovsdb-server, with keys that are too large for one transaction or that harm it.
import 'reflect-metadata';
import { Catalog, Comparison, Kind, Rows } from '@deuteron/backends/ovn/engine';
import { OutcomeUnknown } from '@deuteron/platform/ovsdb';
import { Config, silenceLogging, vitals } from '@deuteron/platform/runtime';
import { eventually, startOvsdb } from '@deuteron/testing';
import { PIECE_SIZE } from '../../../../libs/backends/ovn/engine/src/diff.js';
import { workOf } from '../../../../libs/backends/ovn/engine/src/keys.js';
import { WorkQueue } from '../../../../libs/backends/ovn/engine/src/queue.js';
import { Writer } from '../../../../libs/backends/ovn/engine/src/writer.js';

silenceLogging();

const stored = new Map();
const load = async (_, ids) => ids.flatMap((id) => (stored.has(id) ? [{ id, ...stored.get(id) }] : []));
const owner = ({ external_ids }) => external_ids.owner;
const mapKeys = { external_ids: ['owner', 'neutron:revision_number'] };

const lan = new Rows('Logical_Switch', { owner, columns: ['name'], mapKeys });
const lanPorts = lan.holder('ports');
const member = new Rows('Logical_Switch_Port', { owner, heldBy: [lanPorts], identifiedBy: ['name'], mapKeys });

const catalog = new Catalog([
  new Kind({
    name: 'network',
    owns: [lan, member],
    load,
    *desired({ id, from = 0, to = 0, revision = 1 }) {
      for (let index = from; index < to; index++)
        yield member.row({ name: `${id}-${index}`, external_ids: { owner: id } }, lanPorts.of(id));
      yield lan.row({ name: id, external_ids: { owner: id, 'neutron:revision_number': String(revision) } });
    },
    related: (_, state) => state?.related ?? [],
  }),
]);

const server = await startOvsdb('OVN_Northbound');
const config = Config.fromText(`[ovn]\novn_nb_connection = ${server.remote}`);
const comparison = new Comparison(config, { snapshot: (body) => body({ rows: async () => [] }) }, catalog);
const { northbound, planner, observed } = comparison;
await northbound.start().whenReady(10_000);

const transactions = [];
let beforeTransaction = () => undefined;
const fence = {
  async transact(operations) {
    beforeTransaction(operations);
    transactions.push(operations);
    await northbound.transact(operations);
  },
};
const writer = new Writer(northbound, planner, fence, { record: () => undefined }, (key, why) => queue.add(key, why));
const queue = new WorkQueue(writer);

afterEach(async () => {
  await eventually(() => expect(queue.busy).toBe(false));
  transactions.length = 0;
  beforeTransaction = () => undefined;
});

afterAll(async () => {
  await queue.close(new Error('the tests are over'));
  writer.stepDown();
  await northbound.stop();
});

function store(id, state, project = 'alice') {
  if (state) stored.set(id, state);
  else stored.delete(id);
  return queue.submit(workOf([`network:${id}`], 'change'), project).done;
}

const portsOf = (id) => observed.rows(member, id).map(({ name }) => Number(name.split('-')[1]));
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
const NO_FAILURES = new Map();

it('creates, changes and deletes a large key in pieces, with other projects served in between', async () => {
  const seenByBystander = Promise.withResolvers();
  beforeTransaction = () => {
    if (transactions.length === 0) seenByBystander.resolve(store('small', {}, 'bob').then(() => portsOf('big').length));
  };

  expect(await store('big', { to: 4000 })).toEqual(NO_FAILURES);
  expect(await seenByBystander.promise).toBeLessThan(4000);
  expect(observed.row(lan, 'big').ports.size).toBe(4000);

  stored.set('big', { from: 2000, to: 6000 });
  expect(await comparison.compare(['network:big'])).toHaveLength(4000);
  expect(await store('big', { from: 2000, to: 6000 })).toEqual(NO_FAILURES);
  expect(portsOf('big').sort()).toEqual(range(2000, 6000));

  expect(await store('big', undefined)).toEqual(NO_FAILURES);
  expect([portsOf('big'), observed.row(lan, 'big')]).toEqual([[], undefined]);
  expect(Math.max(...transactions.map(({ length }) => length))).toBeLessThan(PIECE_SIZE);
});

it('writes a small change to a large key in one transaction, and nothing of an older revision', async () => {
  await store('wide', { to: 2000, revision: 5 });
  transactions.length = 0;

  await store('wide', { from: 1, to: 2001, revision: 6 });
  expect(transactions).toHaveLength(1);

  const failures = await store('wide', { to: 5000, revision: 2 });
  expect(failures.get('network:wide')).toContain('revision 6');
  expect(transactions).toHaveLength(1);
  expect(await store('wide', undefined)).toEqual(NO_FAILURES);
});

it('spreads many heavy or related keys over several transactions, and answers after the last', async () => {
  const [heavy, light] = [range(0, 4).map((index) => `heavy${index}`), range(0, 300).map((index) => `light${index}`)];
  for (const id of heavy) stored.set(id, { to: 1000 });
  for (const id of light) stored.set(id, { related: ['network:hub'] });

  await store('hub', { related: [...heavy, ...light].map((id) => `network:${id}`) });

  expect([...heavy, ...light].filter((id) => !observed.row(lan, id))).toEqual([]);
  expect(Math.max(...transactions.map(({ length }) => length))).toBeLessThan(1200);
});

it('sets aside and names a key that makes the server hang up, and writes the keys that shared its batch', async () => {
  let hangUps = 0;
  beforeTransaction = (operations) => {
    if (!operations.some(({ row }) => row?.name === 'poison')) return;
    hangUps++;
    throw new OutcomeUnknown('OVN_Northbound', 'the server closed the connection');
  };
  // The broker delivers an interrupted request again.
  const untilAnswered = (...request) => store(...request).catch(() => untilAnswered(...request));

  const [poison, innocent] = await Promise.all([untilAnswered('poison', {}), untilAnswered('innocent', {}, 'bob')]);

  expect(innocent).toEqual(NO_FAILURES);
  expect(observed.row(lan, 'innocent')).toBeDefined();
  expect(poison.get('network:poison')).toMatch(/set aside.*closed the connection/);
  expect([...vitals.troubles.values()]).toContainEqual(expect.stringContaining('network:poison'));

  await store('neighbour', { related: ['network:poison'] });
  expect(observed.row(lan, 'neighbour')).toBeDefined();
  expect(hangUps).toBe(3);
});
