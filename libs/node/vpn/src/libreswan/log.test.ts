import { appendFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { DaemonLog } from './log.js';

let folder, path;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'log'));
  writeFileSync((path = join(folder, 'pluto.log')), '');
});
afterEach(() => rmSync(folder, { recursive: true }));

it('gives every line once while the daemon writes, and frees the space of those it has given', async () => {
  const log = new DaemonLog(path);
  const written = Array.from({ length: 3000 }, (_, number) => `${number} ${'x'.repeat(1000)}`);
  const taken = [];
  let writing = true;
  const reading = (async () => {
    while (writing) taken.push(...(await log.take()));
  })();

  for (const line of written) await nextTurn(appendFileSync(path, `${line}\n`));
  writing = false;
  await reading;

  expect([...taken, ...(await log.take())]).toEqual(written);
  expect(statSync(path).blocks * 512).toBeLessThan(1.1 * 2 ** 20);
});

it('waits for the end of a line, and goes on where the last agent stopped', async () => {
  appendFileSync(path, 'one\nauthentication');
  expect(await new DaemonLog(path).take()).toEqual(['one']);

  appendFileSync(path, ' failed\n');
  expect(await new DaemonLog(path).peek()).toEqual(['authentication failed']);
  expect(await new DaemonLog(path).take()).toEqual(['authentication failed']);
  expect(await new DaemonLog(path).take()).toEqual([]);
});

it('starts over in a file that was emptied', async () => {
  const log = new DaemonLog(path);
  appendFileSync(path, 'a long first line\n');
  await log.take();

  writeFileSync(path, 'second\n');

  expect(await log.take()).toEqual(['second']);
});
