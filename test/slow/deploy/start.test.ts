import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createConnection } from 'mysql2/promise';
import { built, Client, eventually, execute, freePort, freshFolder, ROOT, run } from '@deuteron/testing';

/** Runs `npm start` in a process group of its own, as a terminal does. */
async function npmStart(folder, port) {
  const command = ['--pdeathsig', 'TERM', 'npm', 'start', '--silent', '--', '--state', folder, '--port', String(port)];
  const child = spawn('setpriv', command, { cwd: ROOT, detached: true });
  const ended = once(child, 'close');
  const failure = text(child.stderr).then((complaint) => Promise.reject(new Error(complaint)));
  const [printed] = await Promise.race([once(child.stdout.setEncoding('utf8'), 'data'), failure]);
  async function pressCtrlC() {
    if (!child.stdout.closed) process.kill(-child.pid, 'SIGINT');
    await ended;
  }
  return { printed, pressCtrlC, [Symbol.asyncDispose]: pressCtrlC };
}

/** As in a new terminal: outside the checkout, with the host's own Node first, and with none of npm's variables. */
function pasteIntoCleanShell(lines) {
  const path = `PATH=/usr/local/bin:/usr/bin:/bin:${dirname(process.execPath)}`;
  return execute('env', ['--ignore-environment', '--chdir=/', path, 'bash', '--norc', '-c', lines]);
}

const processesIn = (folder) =>
  run('find', ['/proc', '-maxdepth', '2', '-name', 'cwd', '-lname', `${folder}/*`]).catch(({ stdout }) => stdout);

it('npm start serves a cloud in which the printed lines work, until Ctrl-C, and finds its data again', async () => {
  await built();
  await using state = await freshFolder();
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;

  await using first = await npmStart(state.path, port);
  const home = realpathSync(join(state.path, 'mariadb'));
  using cleanup = new DisposableStack();
  cleanup.defer(() => rmSync(home, { recursive: true }));
  expect(first.printed.split('\n')[0]).toBe(url);
  const [plugging, asking] = first.printed.split('\n\n').filter((paragraph) => paragraph.startsWith('  '));
  const { stdout, stderr } = await pasteIntoCleanShell(`set -e\n${plugging}\nset +e\n${asking}\necho "exit $?"`);
  expect(stderr).toBe('');
  expect(stdout).toContain('"ACTIVE"');
  expect(stdout).toContain('host compute1.example.org has no OVN chassis, but there is one named compute1');
  expect(stdout).toContain('All is well.');
  expect(stdout).toMatch(/\nexit 1\n?$/);
  await expect(npmStart(state.path, await freePort())).rejects.toThrow('A cloud is already running');
  expect(await processesIn(state.path)).not.toBe('');

  const urls = readFileSync(join(state.path, 'neutron.conf'), 'utf8').match(/(mysql\+pymysql|rabbit):\S+/g);
  const servers = urls.map((text) => new URL(text));
  expect(servers.map(({ password }) => password)).toEqual(Array(2).fill(expect.stringMatching(/^\w{32}$/)));
  const guess = { host: '127.0.0.1', user: 'deuteron', password: 'deuteron' };
  const mariadbPort = Number(servers.find(({ protocol }) => protocol !== 'rabbit:').port);
  await expect(createConnection({ ...guess, port: mariadbPort })).rejects.toThrow('Access denied');
  for (const secret of ['neutron.conf', 'mariadb/accounts.sql', 'mariadb/data', 'rabbitmq/rabbitmq.conf']) {
    expect([secret, statSync(join(state.path, secret)).mode & 0o077]).toEqual([secret, 0]);
  }
  const [mariadbd] = /\/proc\/\d+/.exec(await processesIn(home));
  expect(readFileSync(`${mariadbd}/status`, 'utf8')).toMatch(/^Uid:(\s+[1-9]\d*){4}$/m);

  await first.pressCtrlC();
  expect((await processesIn(state.path)) + (await processesIn(home))).toBe('');

  await using second = await npmStart(state.path, port);
  const ports = new Client(second.printed.split('\n')[0]).collection('ports');
  await eventually(async () =>
    expect(await ports.list({ device_owner: 'compute:nova' })).toMatchObject([{ status: 'ACTIVE' }]),
  );
}, 300_000);
