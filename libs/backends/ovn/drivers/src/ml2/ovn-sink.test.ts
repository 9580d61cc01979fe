import 'reflect-metadata';
import { setTimeout as sleep } from 'node:timers/promises';
import { Config, Unavailable, withProject } from '@deuteron/platform/runtime';
import { jest } from '@jest/globals';
import { OvnSink } from './ovn-sink.js';

const ROW = { id: 7, changes: ['port:a' as const] };
const sinks: OvnSink[] = [];
afterEach(() => sinks.splice(0).forEach((sink) => sink.stop()));

/** Each reply takes half of `ovn_timeout`. */
function sinkWith(reply: (attempt: number) => object, progressTimeout = 60) {
  const call = jest.fn(async () => {
    await sleep(50);
    return reply(call.mock.calls.length);
  });
  const config = Config.fromText(`[deuteron]\novn_timeout = 0.1\novn_progress_timeout = ${progressTimeout}`);
  const sink = new OvnSink(config, { call } as never);
  sinks.push(sink);
  return { sink, call };
}

it("waits beyond ovn_timeout while the translator makes progress, in its project's turn", async () => {
  const { sink, call } = sinkWith((attempt) => ({ failed: [], pending: attempt < 5 ? 'large_change' : undefined }));

  expect(await withProject('alice', () => sink.confirm(ROW, 100))).toBeUndefined();

  expect(call.mock.calls.map(([, , request]) => request)).toEqual(
    Array(5).fill({ keys: ['port:a'], outbox_ids: [7], project_id: 'alice', wait_ms: 25 }),
  );
});

it.each([
  ['large_change', /change is large/],
  ['earlier_changes', /Earlier changes of this project/],
])('names the cause %s when it gives up, and takes it for no outage', async (pending, reason) => {
  const { sink } = sinkWith(() => ({ failed: [], pending }), 0.2);

  const results = await Promise.all([1, 2, 3].map(() => sink.confirm(ROW, 100)));

  expect(results).toEqual(Array(3).fill({ outage: false, reason: expect.stringMatching(reason) }));
  expect(sink.knownOutage()).toBeUndefined();
});

it('reports an outage that begins after some progress', async () => {
  const { sink } = sinkWith((attempt) => {
    if (attempt > 1) throw new Unavailable('deuteron-translator', 'no reply');
    return { failed: [], pending: 'large_change' };
  });

  expect(await sink.confirm(ROW, 100)).toEqual({ outage: true, reason: 'OVN cannot be reached' });
});
