import { jest } from '@jest/globals';
import { workOf } from './keys.js';
import { BATCH_KEYS, SLICE_KEYS, WorkQueue } from './queue.js';
import { Outcome } from './writer.js';

const keysOf = (name, length) => Array.from({ length }, (_, index) => `port:${name}${index}`);

/** A queue whose batches end only when the test says so. */
function steppedQueue() {
  const batches = [];
  const queue = new WorkQueue({
    async write(work) {
      const batch = { keys: [...work.keys()], ...Promise.withResolvers<Map<string, string>>() };
      batches.push(batch);
      return Object.assign(new Outcome(), { failures: await batch.promise });
    },
    writeSeparately: jest.fn(),
  });
  const batch = async (index) => {
    while (!batches[index]) await new Promise(setImmediate);
    return batches[index];
  };
  return { queue, batch, submit: (...keys) => queue.submit(workOf(keys, 'change')).done };
}

/** Logs each turn. `router:big` takes three steps, and every key that begins with `port:big` is related to it. */
function loggedQueue(duringTurn: (turn: number) => unknown = () => undefined) {
  const turns = [];
  const queue = new WorkQueue({
    async write(work) {
      duringTurn(turns.push([...work.keys()]));
      const outcome = new Outcome();
      for (const key of work.keys()) {
        if (key.startsWith('port:big')) outcome.leftovers.link(key, ['router:big']);
        if (key.includes(':big')) outcome.leftovers.separate.set('router:big', 'follow');
      }
      return outcome;
    },
    async *writeSeparately() {
      for (const step of ['read', 'compare']) yield void duringTurn(turns.push(step));
      turns.push('write');
      return new Outcome();
    },
  });
  return { queue, turns, submit: (project, keys) => queue.submit(workOf(keys, 'change'), project) };
}

it('reads a key again when it arrives during its own batch, along with all that waited', async () => {
  const { batch, submit } = steppedQueue();
  const early = submit('port:a');
  const first = await batch(0);
  const late = [submit('port:a', 'port:b'), submit('port:b', 'port:c')];

  first.resolve(new Map());
  await early;
  const second = await batch(1);
  expect(second.keys).toEqual(['port:a', 'port:b', 'port:c']);

  second.resolve(new Map([['port:c', 'refused']]));
  expect(await Promise.all(late)).toEqual([new Map(), new Map([['port:c', 'refused']])]);
});

it('answers a caller with many keys only after its last batch', async () => {
  const { batch, submit } = steppedQueue();
  let answered = false;
  const done = submit(...Array.from({ length: BATCH_KEYS + 1 }, (_, index) => `port:${index}`)).then(
    () => (answered = true),
  );

  (await batch(0)).resolve(new Map());
  const last = await batch(1);
  expect([last.keys.length, answered]).toEqual([1, false]);
  last.resolve(new Map());
  await done;
});

it('turns callers away when it closes, and keeps their keys for when it opens again', async () => {
  const { queue, batch, submit } = steppedQueue();
  const refused = expect(submit('port:a')).rejects.toThrow('deposed');
  await queue.close(new Error('deposed'));
  await refused;

  queue.open();
  expect((await batch(0)).keys).toEqual(['port:a']);
});

it('sifts keys beside the batch of a request, and leaves all to the writer while there is none', async () => {
  const { queue, batch, submit } = steppedQueue();
  const keys = Array.from({ length: 100 }, (_, index) => `port:${index}`);
  const isDone = (slice) => Promise.resolve(!slice.includes('port:30'));
  expect(await queue.dropUnchanged(keys, isDone)).toEqual(keys);

  void submit('port:a');

  expect(await queue.dropUnchanged(keys, isDone)).toEqual(keys.slice(25, 50));
  expect((await batch(0)).keys).toEqual(['port:a']);
});

it('gives projects turns, however much each has queued, and serves a short request after one piece', async () => {
  const { turns, submit } = loggedQueue((turn) => turn === 2 && submit('carol', ['port:c']));
  const requests = [submit('alice', keysOf('a', 50)), submit('alice', keysOf('x', 50)), submit('bob', keysOf('b', 50))];

  await Promise.all(requests.map(({ done }) => done));

  expect(turns.map(([first]) => first.slice(5))).toEqual(['a0', 'b0', 'c', 'x0', 'b25', 'a25', 'x25']);
  expect(Math.max(...turns.map(({ length }) => length))).toBe(SLICE_KEYS);
});

it("lets one project's many short requests fill only its share of a batch", async () => {
  const { turns, submit } = loggedQueue();
  for (const key of keysOf('a', 100)) submit('alice', [key]);

  await submit('bob', ['port:b']).done;

  expect(turns[0]).toEqual([...keysOf('a', SLICE_KEYS), 'port:b']);
});

it('keeps only those waiting for a large key whose own keys led to it', async () => {
  const { queue, turns, submit } = loggedQueue();
  const [noisy, bystander] = [submit('alice', ['port:big']), submit('bob', ['port:b'])];

  await bystander.done;
  expect(turns).not.toContain('write');
  expect(queue.delayOf(noisy.request)).toBe('large_change');

  await noisy.done;
  expect(turns).toEqual([['port:big', 'port:b'], 'read', 'compare', 'write']);
});

it('reads a large key again for a request that arrives while it is being written', async () => {
  const late = Promise.withResolvers();
  const delays = [];
  let second;
  const { queue, turns, submit } = loggedQueue((turn) => {
    if (turn === 2) late.resolve((second = submit('alice', ['router:big'])).done);
    if (turn === 4) delays.push(queue.delayOf(second.request));
  });

  submit('alice', ['router:big']);
  await late.promise;

  expect(turns).toEqual([['router:big'], 'read', ['router:big'], 'compare', 'write', 'read', 'compare', 'write']);
  expect(delays).toEqual(['earlier_changes']);
});

it('reports progress only once a turn has ended', async () => {
  const { queue, batch, submit } = steppedQueue();
  const progressed = jest.fn();
  const progress = queue.progressSince(performance.now()).then(progressed);
  void submit('port:a');

  const { resolve } = await batch(0);
  expect(progressed).not.toHaveBeenCalled();
  resolve(new Map());
  await progress;
});
