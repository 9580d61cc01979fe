import { ConsistentReads } from './consistent-reads.js';
import { Compiled } from './query-builder.js';
import { Session } from './session.js';

function recordedReads() {
  const sent = [];
  const runIn = (kind) => (body) => body(new Session({ send: async (text) => (sent.push(`${kind} ${text}`), [kind]) }));
  const reads = new ConsistentReads({ autocommit: runIn('alone'), snapshot: runIn('snapshot') });
  const read = (...statements) =>
    reads.run(async (session) => {
      const rows = [];
      for (const text of statements) rows.push(...(await session.rows(new Compiled(text))));
      return rows;
    });
  return { sent, read };
}

it('takes no snapshot for one statement', async () => {
  const { sent, read } = recordedReads();

  await read('ports');

  expect(sent).toEqual(['alone ports']);
});

it('answers a read of two statements wholly from a snapshot, and begins the next read with one', async () => {
  const { sent, read } = recordedReads();

  expect(await read('ports', 'pairs')).toEqual(['snapshot', 'snapshot']);
  await read('ports');

  expect(sent).toEqual(['alone ports', 'snapshot ports', 'snapshot pairs', 'snapshot ports']);
});

it('does without snapshots again after a while', async () => {
  const { read } = recordedReads();
  await read('ports', 'pairs');

  for (let count = 0; count < 100; count++) await read('ports');

  expect(await read('ports')).toEqual(['alone']);
});
