import { setImmediate as turn } from 'node:timers/promises';
import { NotFollowedThrough } from '../writes.js';
import { RequestBatcher } from './request-batcher.js';

const requestOf = (user_id, name) => ({ name, caller: { requestId: name, authority: { credentials: { user_id } } } });

/** A batcher whose writes end when the test says so. */
function controlledBatcher() {
  const writes = [];
  const batcher = new RequestBatcher((requests) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const names = requests.map(({ name }) => name);
    writes.push({ names, succeed: () => resolve(names.map((name) => `made ${name}`)), reject });
    return promise;
  });
  const join = (user, ...names) => names.map((name) => batcher.add(requestOf(user, name)).catch(String));
  return { writes, join, batches: () => writes.map(({ names }) => names.join('')) };
}

it("gathers one caller's requests while two of its batches run, and keeps no other caller waiting", async () => {
  const { writes, join, batches } = controlledBatcher();
  const [, , c, d] = join('alice', 'a', 'b', 'c', 'd');
  join('bob', 'x');
  expect(batches()).toEqual(['a', 'b', 'x']);

  writes[0].succeed();
  await turn();
  writes[3].succeed();

  expect(batches()).toEqual(['a', 'b', 'x', 'cd']);
  expect([await c, await d]).toEqual(['made c', 'made d']);
});

it('runs each request alone when its batch is refused', async () => {
  const { writes, join, batches } = controlledBatcher();
  const [, , c, d] = join('alice', 'a', 'b', 'c', 'd');
  writes[0].succeed();
  await turn();

  writes[2].reject(new Error('d is faulty'));
  await turn();
  writes[3].succeed();
  writes[4].reject(new Error('d is faulty'));

  expect(batches()).toEqual(['a', 'b', 'cd', 'c', 'd']);
  expect([await c, await d]).toEqual(['made c', 'Error: d is faulty']);
});

it('never repeats a write that may have been committed', async () => {
  const { writes, join, batches } = controlledBatcher();
  const [, , c, d] = join('alice', 'a', 'b', 'c', 'd');
  writes[0].succeed();
  await turn();

  writes[2].reject(new NotFollowedThrough('It may still exist.'));

  expect([await c, await d]).toEqual([expect.stringContaining('may still exist'), await c]);
  expect(batches()).toEqual(['a', 'b', 'cd']);
});
