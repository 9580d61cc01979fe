import { setImmediate as turn } from 'node:timers/promises';
import { NotFollowedThrough } from '../writes.js';
import { Convoys } from './convoys.js';

const orderOf = (user_id, name) => ({ name, caller: { requestId: name, authority: { credentials: { user_id } } } });

/** Convoys whose writes end when the test says so. */
function road() {
  const writes = [];
  const convoys = new Convoys((orders) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const names = orders.map(({ name }) => name);
    writes.push({ names, succeed: () => resolve(names.map((name) => `made ${name}`)), reject });
    return promise;
  });
  const join = (user, ...names) => names.map((name) => convoys.join(orderOf(user, name)).catch(String));
  return { writes, join, departures: () => writes.map(({ names }) => names.join('')) };
}

it("gathers one caller's requests while the lanes are taken, and keeps no other caller waiting", async () => {
  const { writes, join, departures } = road();
  const [, , c, d] = join('alice', 'a', 'b', 'c', 'd');
  join('bob', 'x');
  expect(departures()).toEqual(['a', 'b', 'x']);

  writes[0].succeed();
  await turn();
  writes[3].succeed();

  expect(departures()).toEqual(['a', 'b', 'x', 'cd']);
  expect([await c, await d]).toEqual(['made c', 'made d']);
});

it('sends each member alone when the convoy is refused', async () => {
  const { writes, join, departures } = road();
  const [, , c, d] = join('alice', 'a', 'b', 'c', 'd');
  writes[0].succeed();
  await turn();

  writes[2].reject(new Error('d is faulty'));
  await turn();
  writes[3].succeed();
  writes[4].reject(new Error('d is faulty'));

  expect(departures()).toEqual(['a', 'b', 'cd', 'c', 'd']);
  expect([await c, await d]).toEqual(['made c', 'Error: d is faulty']);
});

it('never repeats a write that may have been committed', async () => {
  const { writes, join, departures } = road();
  const [, , c, d] = join('alice', 'a', 'b', 'c', 'd');
  writes[0].succeed();
  await turn();

  writes[2].reject(new NotFollowedThrough('It may still exist.'));

  expect([await c, await d]).toEqual([expect.stringContaining('may still exist'), await c]);
  expect(departures()).toEqual(['a', 'b', 'cd']);
});
