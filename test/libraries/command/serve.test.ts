import { once } from 'node:events';
import { existsSync, readFileSync, renameSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { eventually } from '@deuteron/testing';
import { install } from './installation.js';

let deuteron;
beforeAll(async () => (deuteron = await install()));
afterAll(() => deuteron.remove());

const serve = (ini, ...service) => deuteron.run('serve', ...service, '--config-file', deuteron.write('a.conf', ini));
const statusOf = async (url) => (await fetch(url)).status;

describe('deuteron serve', () => {
  it('runs the services, reloads them, restarts one that dies, and stops them all', async () => {
    const ini = '[api-gateway]\nworkers = 2\nwrokers = 3\n[maintenance]\nworkers = 1\n';
    await using run = serve(ini);
    const { options } = await run.logged('no running service uses');
    expect(options).toEqual(['[api-gateway] wrokers']);

    deuteron.write('a.conf', `${ini}[DEFAULT]\ndebug = true`);
    run.child.kill('SIGHUP');
    await run.logged('Some detail', 2);

    const { pid } = await run.logged('Started maintenance');
    const workingConfig = readFileSync(join(deuteron.root, 'a.conf'));
    deuteron.write('a.conf', '[maintenance]\nworkers = many');
    process.kill(pid, 'SIGKILL');
    await run.logged(/maintenance ended \(SIGKILL\); restarting in 200 ms/);
    await run.logged(/maintenance ended \(.*workers must be a whole number.*\); restarting in 400 ms/);
    deuteron.write('a.conf', workingConfig);
    await run.logged('Started maintenance', 2);

    run.child.kill('SIGTERM');
    expect(await run.ended).toBe(0);
    expect(run.logs('Finished its work')).toHaveLength(2);
    expect(run.lines.filter((line) => line.includes('wrokers'))).toHaveLength(1);
  });

  it('ends the whole set, with one message, when a service refuses its first start', async () => {
    await using run = serve('[maintenance]\nworkers = many');

    expect(await run.ended).toBe(1);
    expect(run.lines.filter((line) => line.includes('workers'))).toEqual([
      `deuteron: maintenance cannot start: ${deuteron.root}/a.conf:2: [maintenance] workers must be a whole number (found "many")`,
    ]);
  });

  it('leaves no service behind when it is killed', async () => {
    await using run = serve('');
    await run.logged('All services have started');
    run.child.kill('SIGKILL');
    await run.ended;

    expect(run.logs('Finished its work')).toHaveLength(2);
  });

  it('ends a service that is stuck, and one that is frozen, at the deadline', async () => {
    await using run = serve('[deuteron]\nstop_timeout = 0.1\n[api-gateway]\nhangs_on_stop = true');
    await run.logged('All services have started');
    process.kill((await run.logged('Started maintenance')).pid, 'SIGSTOP');
    process.kill(-run.child.pid, 'SIGINT');

    expect(await run.ended).toBe(1);
    expect(
      run
        .logs('did not stop cleanly')
        .map(({ child }) => child)
        .sort(),
    ).toEqual(['api-gateway', 'maintenance']);
  });
});

describe('deuteron serve SERVICE', () => {
  it('becomes the service, and tells its health and metrics at a published address', async () => {
    await using run = serve('[deuteron]\ntargets_dir = targets\n[maintenance]\noutage_file = outage', 'maintenance');
    const { pid, health_url } = await run.logged('Started maintenance');
    const published = join(deuteron.root, 'targets/maintenance.json');
    expect(pid).toBe(run.child.pid);
    expect(JSON.parse(readFileSync(published, 'utf8'))).toEqual([
      { targets: [new URL(health_url).host], labels: { service: 'maintenance' } },
    ]);
    expect(await statusOf(`${health_url}/readyz`)).toBe(200);

    deuteron.write('outage', '');
    expect(await statusOf(`${health_url}/readyz`)).toBe(503);
    expect(await statusOf(`${health_url}/healthz`)).toBe(200);
    expect(await (await fetch(`${health_url}/metrics`)).text()).toContain(
      'deuteron_dependency_up{dependency="database"} 0',
    );

    run.child.kill('SIGTERM');
    expect(await run.ended).toBe(0);
    expect(existsSync(published)).toBe(false);
  });

  it('reopens its log file on SIGHUP, and outlives a reload that fails', async () => {
    await using run = serve('[DEFAULT]\nlog_dir = .\nhost = a # mine', 'maintenance');
    const path = join(deuteron.root, 'maintenance.log');
    const logged = (text) => eventually(() => expect(readFileSync(path, 'utf8')).toContain(text));
    await logged('Started maintenance');
    await run.logged(/a\.conf:3: the # in \[DEFAULT\] host is part of its value/);

    renameSync(path, `${path}.1`);
    run.child.kill('SIGHUP');
    await logged('Reloaded the log settings');

    deuteron.write('a.conf', '[DEFAULT]\ndebug = loud');
    run.child.kill('SIGHUP');
    await logged('a.conf:2: [DEFAULT] debug must be true or false');
    run.child.kill('SIGTERM');
    expect(await run.ended).toBe(0);
  });

  it('names the option when its port is taken', async () => {
    await using holder = createServer().listen(0, '127.0.0.1');
    await once(holder, 'listening');
    await using run = serve(`[deuteron]\nhealth_ports = maintenance:${holder.address().port}`, 'maintenance');

    expect(await run.ended).toBe(1);
    expect(run.lines).toEqual([expect.stringMatching(/a\.conf:2: \[deuteron\] health_ports .*address already in use/)]);
  });
});

describe('a mistake on the command line', () => {
  it.each([
    ['serv', 'Did you mean serve?'],
    ['serve gateway', 'Allowed choices are api-gateway'],
    ['--config-file no.conf serve', 'no.conf: it does not exist'],
  ])('such as "%s" gets help', async (line, help) => {
    await using run = deuteron.run(...line.split(' '));

    expect(await run.ended).toBe(1);
    expect(run.lines.join('\n')).toContain(help);
  });
});
