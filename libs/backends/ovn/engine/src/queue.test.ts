import { workOf } from './keys.js';
import { BATCH_KEYS, WorkQueue } from './queue.js';

/** A queue whose batches end only when the test says so. */
function steppedQueue() {
  const batches = [];
  const queue = new WorkQueue((work) => {
    const batch = { keys: [...work.keys()], ...Promise.withResolvers<Map<string, string>>() };
    batches.push(batch);
    return batch.promise;
  });
  const batch = async (index) => {
    while (!batches[index]) await new Promise(setImmediate);
    return batches[index];
  };
  return { queue, batch, submit: (...keys) => queue.submit(workOf(keys, 'change')) };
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
