import { Replica } from './replica.js';

const dialect = { has: () => true, sendsDifference: () => false, monitorConditions: () => [true] };

it('applies a slow snapshot in slices, and after it the updates that arrived meanwhile', async () => {
  const replica = new Replica({ name: 'db', tables: { T: { name: 'string' } } } as never, { T: { columns: ['name'] } });
  const table = replica.tables.get('T');
  const snapshot = {
    get a() {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120);
      return { initial: { name: 'slow' } };
    },
    b: { initial: { name: 'old' } },
  };
  let send;
  const connection = {
    onNotification: (_, handler) => (send = handler),
    request: (_method, _params, onResult) => Promise.resolve(onResult([false, '1', { T: snapshot }])),
  };
  const events = [];
  table?.onChange(({ row }) => events.push(row?.name));

  const following = replica.follow(connection as never, dialect as never, () => events.push('current'));
  expect(table?.size).toBe(1);
  send([null, '2', { T: { b: { modify: { name: 'new' } } } }]);
  await following;

  expect(events).toEqual(['current', 'new']);
});
