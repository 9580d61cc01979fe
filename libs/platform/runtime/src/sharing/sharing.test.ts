import { setImmediate as turn } from 'node:timers/promises';
import { FairSemaphore } from './fair-semaphore.js';
import { mapYielding } from './map-yielding.js';
import { withProject } from './project.js';
import { Shares } from './shares.js';

function queueAt(semaphore: FairSemaphore) {
  const served = [];
  const ask = (project, count = 1) => {
    for (let each = 0; each < count; each++)
      void withProject(project, () => semaphore.acquire()).then((release) => served.push({ project, release }));
    return turn();
  };
  return { served, ask };
}

it('leaves each greedy project less, and the last place to one that holds none', () => {
  const shares = new Shares(64, 0.75);

  for (const project of 'abc') while (!shares.exceeded(project)) shares.take(project);

  expect([...'abc'].map((project) => shares.heldBy(project))).toEqual([48, 12, 3]);
  expect([shares.exceeded('a'), shares.exceeded('d'), shares.exceeded('d', 2)]).toEqual([
    'share',
    undefined,
    'capacity',
  ]);
});

it('serves waiting projects in turn, and work without a project first', async () => {
  const { served, ask } = queueAt(new FairSemaphore({ size: 1 }));
  await Promise.all([ask('a', 4), ask('b', 2), ask('c'), ask(undefined)]);

  for (const { release } of served) {
    release();
    await turn();
  }

  expect(served.map(({ project = '-' }) => project).join('')).toBe('a-abcaba');
});

it('keeps the reserved places from any number of projects', async () => {
  const { served, ask } = queueAt(new FairSemaphore({ size: 10, reserved: 2, portion: 0.5 }));

  for (const project of 'abcdefgh') await ask(project, 20);
  await ask(undefined, 2);

  expect(served.map(({ project = '-' }) => project).join('')).toBe('aaaabbcd--');
});

it('gives no place to a waiter that has given up', async () => {
  const semaphore = new FairSemaphore({ size: 1 });
  const release = await semaphore.acquire();

  expect(await semaphore.acquire(1)).toBeUndefined();
  release();

  expect([semaphore.idle, semaphore.hasWaiters]).toEqual([true, false]);
});

it("lets the event loop and another project's list in between the slices of long lists", async () => {
  const events = [];
  const slowly = (project, length) =>
    withProject(project, () =>
      mapYielding(Array.from({ length }), (_, index) => {
        for (const end = performance.now() + (project === 'a' ? 0.1 : 0); performance.now() < end;);
        return index;
      }),
    ).finally(() => events.push(project));
  setTimeout(() => events.push('timer'), 1);

  const [mapped] = await Promise.all([slowly('a', 600), slowly('a', 600), slowly('b', 200)]);

  expect(events.slice(0, 2).sort()).toEqual(['b', 'timer']);
  expect(mapped).toEqual([...Array(600).keys()]);
});
