import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  Daemon,
  eventually,
  freshDatabase,
  freshFolder,
  freshVhost,
  OvnReader,
  ROOT,
  run,
  startOvsdb,
} from '@deuteron/testing';

const isAlive = (pid) =>
  run('grep', ['-q', '^State:.[^Z]', `/proc/${pid}/status`]).then(
    () => true,
    () => false,
  );

describe('a daemon', () => {
  it('dies with a starter that is killed', async () => {
    await using folder = await freshFolder();
    const script = `
      import { Daemon } from '${ROOT}/tools/cloud/daemon.ts';
      const daemon = new Daemon({ name: 'sleeper', folder: '${folder.path}', command: ['sleep', '600'] });
      await daemon.start();
      console.log(String(daemon.pid));
      await daemon.exited();`;
    const starter = spawn(process.execPath, ['--input-type=module', '--eval', script]);
    const pid = Number(await once(starter.stdout, 'data'));
    await eventually(async () => expect(await run('cat', [`/proc/${pid}/comm`])).toBe('sleep\n'));

    starter.kill('SIGKILL');

    await eventually(async () => expect(await isAlive(pid)).toBe(false));
  });

  it('reports a failed start at once, with the end of its log', async () => {
    await using folder = await freshFolder();
    const command = ['sh', '-c', 'echo no licence; exit 3'];
    const daemon = new Daemon({
      name: 'quitter',
      folder: folder.path,
      command,
      ready: () => Promise.reject(new Error()),
    });

    await expect(daemon.start()).rejects.toThrow(/quitter did not start.*no licence/s);
  });

  it('keeps its port and data through a pause, a stop and a kill', async () => {
    await using northbound = await startOvsdb('OVN_Northbound');
    const [server] = northbound.members;
    await run('ovn-nbctl', [
      `--db=${northbound.remote}`,
      'ls-add',
      'web',
      '--',
      'set',
      'Logical_Switch',
      'web',
      'external_ids:a=b',
    ]);
    const list = () => run('ovn-nbctl', ['--timeout=1', `--db=${northbound.remote}`, 'ls-list']);

    await server.whilePaused(() => expect(list()).rejects.toThrow('Alarm clock'));
    await server.whileStopped(() => expect(list()).rejects.toThrow('connection failed'));
    await server.whileKilled(() => expect(server.state).toBe('stopped'));

    const found = await new OvnReader(northbound).find('Logical_Switch', { external_ids: { a: 'b' } });
    expect(found).toMatchObject({ name: 'web', ports: [], copp: null });
  });
});

it('gives each test a database and a vhost of its own', async () => {
  await using first = await freshDatabase();
  await using second = await freshDatabase();
  await using vhost = await freshVhost();

  await first.sql('CREATE TABLE only_here (id INT)');

  expect(await first.sql('SHOW TABLES')).toHaveLength(1);
  expect(await second.sql('SHOW TABLES')).toHaveLength(0);
  expect(await vhost.rabbitmq.vhosts()).toContain(vhost.name);
});
