import { jest } from '@jest/globals';
import * as fc from 'fast-check';
import { currentRequestId, withRequestId } from './request-id.js';
import { Task } from './task.js';
import { withDeadline } from './time.js';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

const pass = (ms) => jest.advanceTimersByTimeAsync(ms);
const takes = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A started task, and the times at which its runs began. */
function started(job, options = {}) {
  const zero = Date.now();
  const starts = [];
  const task = new Task('test', async (stopping) => job(starts.push(Date.now() - zero), stopping), options);
  task.start();
  return { task, starts };
}

describe('a task', () => {
  it('is busy from a start or a wake-up to the end of that run, and not during a periodic one', async () => {
    const { task } = started(() => takes(10), { everyMs: 100 });
    const busyAfter = (ms) => pass(ms).then(() => task.busy);

    expect([task.busy, await busyAfter(5), await busyAfter(10), await busyAfter(100)]).toEqual([
      true,
      true,
      false,
      false,
    ]);
    task.wake();
    expect([task.busy, await busyAfter(10), await busyAfter(10)]).toEqual([true, true, false]);
    await task.stop();
  });

  it('runs at once, then after each pause, and no more once stopped', async () => {
    const { task, starts } = started(() => takes(10), { everyMs: 100 });
    await pass(250);
    await task.stop();
    task.wake();
    await pass(1000);

    expect(starts).toEqual([0, 110, 220]);
    expect(jest.getTimerCount()).toBe(0);
  });

  it('goes round once more, however often it was woken during a run', async () => {
    const { task, starts } = started(() => takes(10));
    await pass(5);
    task.wake();
    task.wake();
    await pass(1000);

    expect(starts).toEqual([0, 10]);
  });

  it('backs off while it fails, and returns to its pace when it works', async () => {
    const options = { everyMs: 1000, backoff: { firstMs: 100, maxMs: 300 } };
    const { starts } = started((run) => run <= 4 && Promise.reject(new Error('away')), options);
    await pass(2000);

    expect(starts).toEqual([0, 100, 300, 600, 900, 1900]);
  });

  it('does not spin when it fails and is woken all the time', async () => {
    const { task, starts } = started(() => {
      task.wake();
      throw new Error('away');
    });
    await pass(350);

    expect(starts).toEqual([0, 100, 200, 300]);
  });

  it('tells its job to stop, and waits for it', async () => {
    const events = [];
    const { task } = started(async (_run, stopping) => {
      await takes(50);
      events.push(`job saw ${stopping.aborted}`);
    });
    await pass(10);
    void task.stop().then(() => events.push('stopped'));
    await pass(100);

    expect(events).toEqual(['job saw true', 'stopped']);
  });

  it('does not take on the id of the request that started or woke it', async () => {
    const ids = [];
    const { task } = withRequestId('req-1', () => started(() => ids.push(currentRequestId())));
    await pass(1);
    withRequestId('req-2', () => task.wake());
    await pass(1);

    expect(ids).toEqual([undefined, undefined]);
  });

  it('never overlaps itself and never misses a wake, in any order of events', async () => {
    const steps = fc.array(fc.oneof(fc.constantFrom('wake', 'stop', 'start'), fc.nat(30)), { maxLength: 30 });
    await fc.assert(
      fc.asyncProperty(steps, async (script) => {
        const state = { active: 0, mostActive: 0, wanted: 0, seen: 0, on: true };
        const { task } = started(async () => {
          state.seen = state.wanted;
          state.mostActive = Math.max(state.mostActive, ++state.active);
          await takes(10);
          state.active--;
        });
        for (const step of script) {
          if (step === 'wake') state.wanted++;
          if (step === 'start' || step === 'stop') state.on = step === 'start';
          if (typeof step === 'number') await pass(step);
          else void task[step]();
        }
        await pass(100);

        expect(state.mostActive).toBeLessThanOrEqual(1);
        if (state.on) expect(state.seen).toBe(state.wanted);
        await task.stop();
      }),
      { seed: 1 },
    );
  });
});

describe('a deadline', () => {
  it('passes on a timely result, and leaves no timer', async () => {
    await expect(withDeadline(Promise.resolve(1), 10, () => new Error('late'))).resolves.toBe(1);
    expect(jest.getTimerCount()).toBe(0);
  });

  it('rejects when the work is late', async () => {
    const outcome = withDeadline(takes(20), 10, () => new Error('late')).catch((error) => error.message);
    await pass(10);
    expect(await outcome).toBe('late');
  });
});
