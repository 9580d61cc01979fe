// The files in deploy/, before their validators.
import { globSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { built, execute, freshFolder, ROOT, run } from '@deuteron/testing';
import { validate } from 'dockerfile-utils';
import { controlServices } from '../../../tools/cloud/workspace.ts';

const DEPLOY = join(ROOT, 'deploy');
const read = (name: string) => readFileSync(join(DEPLOY, name), 'utf8');

it('has a valid Dockerfile, whose images do not run as root', () => {
  const fixtures = read('Dockerfile').split(/^FROM /m);

  expect(validate(read('Dockerfile'))).toEqual([]);
  expect(fixtures.filter((fixture) => /^ENTRYPOINT/m.test(fixture))).toEqual([
    expect.stringMatching(/ AS trial$.*^USER 42424:42424$/ms),
    expect.stringMatching(/ AS deuteron$.*^USER 42424:42424$/ms),
  ]);
});

it('has a valid Compose file, which runs the services that its configuration needs and publishes only on loopback', async () => {
  const compose = (TRIAL_PASSWORD) =>
    execute('docker-compose', ['-f', join(DEPLOY, 'compose.yaml'), 'config', '--format=json'], {
      env: { TRIAL_PASSWORD },
    });
  await expect(compose('')).rejects.toThrow('TRIAL_PASSWORD');
  const { stdout, stderr } = await compose('hunter2');
  const { services } = JSON.parse(stdout);

  expect(stderr).toBe('');
  await built();
  const list = [join(ROOT, 'bin/deuteron.js'), 'serve', '--list', '--config-file', join(DEPLOY, 'trial/neutron.conf')];
  const needed = (await run(process.execPath, list)).trim().split('\n');
  expect(Object.keys(services).filter((name) => services[name].command?.[0] === 'serve')).toEqual(needed.sort());
  for (const name of needed) {
    const port = /:(\d+)\/readyz$/.exec(services[name].healthcheck.test.at(-1))[1];
    expect(services[name].command).toEqual(['serve', name]);
    expect(services[name].environment).toEqual({
      OS_DATABASE__CONNECTION: `mysql+pymysql://deuteron:${services.mariadb.environment.MARIADB_PASSWORD}@mariadb/neutron`,
      OS_DEFAULT__TRANSPORT_URL: 'rabbit://deuteron:hunter2@rabbitmq/',
    });
    expect(read('trial/neutron.conf')).toContain(`${name}:${port}`);
  }
  expect(Object.values(services).flatMap(({ ports = [] }) => ports)).toMatchObject([{ host_ip: '127.0.0.1' }]);
});

it('has valid systemd units, which start every control service in a sandbox', async () => {
  // systemd wants a unit's program to exist, and this host has not installed ours.
  const units = globSync(join(DEPLOY, 'systemd/*.{service,target}')).map((path) => [
    basename(path),
    readFileSync(path, 'utf8').replace('ExecStart=deuteron ', `ExecStart=${ROOT}/bin/deuteron.js `),
  ]);
  const { path } = await freshFolder(Object.fromEntries(units));
  const analyze = (...args) => execute('systemd-analyze', args);

  const paths = units.map(([name]) => join(path, name));
  expect(await analyze('verify', '--recursive-errors=no', ...paths)).toEqual({ stdout: '', stderr: '' });
  await analyze('security', '--offline=true', '--threshold=20', join(path, 'deuteron@.service'));
  expect(
    read('systemd/deuteron.target')
      .match(/(?<=deuteron@)[\w-]+/g)
      .sort(),
  ).toEqual([...controlServices(), 'rpc-server'].sort());
});
