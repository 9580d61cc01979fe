import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { eventually, ROOT, startCloud } from '@deuteron/testing';

const cloud = await startCloud({
  ovn: false,
  config: { deuteron: { audit_requests: true }, audit_middleware_notifications: { topics: 'audit' } },
});
const alice = cloud.member('alice');
const { network } = await alice.networkWithSubnet({ cidr: '10.0.0.0/24' });
const port = await alice.portOn(network);
const NEEDED = ['agent-liveness', 'api-gateway', 'maintenance', 'port-status', 'rpc-server'];

async function expectEveryServiceToRun() {
  const status = await cloud.ask('status');
  expect(status).toMatchObject({ code: 0, faults: [], servers: [{ link: 'database' }, { link: 'bus' }] });
  expect(status.services.map(({ service }) => service)).toEqual(NEEDED);
}

it('shows, draws, checks and describes a cloud that has no OVN', async () => {
  await eventually(expectEveryServiceToRun);
  expect(await cloud.ask('topology', alice.projectId)).toMatchObject({
    code: 0,
    networks: [{ id: network.id }],
    ports: [{ id: port.id }],
  });
  expect(JSON.parse((await cloud.deuteron('check', '--json')).stdout).ready).toBe(true);
  expect(Object.keys(JSON.parse((await cloud.deuteron('openapi')).stdout).paths).join()).toContain('/ports');
});

it('explains a port', async () => {
  await cloud.settled();

  expect(await cloud.ask('explain', 'port', port.id)).toMatchObject({ code: 1, fault: { cause: 'unbound' } });
});

it('publishes audit events on a topic of their own', async () => {
  await alice.ports.show(port);

  await eventually(async () => {
    const events = await cloud.notifications(port, 'audit.info');
    expect(events.map(({ event_type }) => event_type)).toEqual(['audit.http.request', 'audit.http.response']);
  });
});

it.each([
  ['trace web db', 2],
  ['ovn sync', 1],
  ['serve ovn-translator', 78],
])('says that "%s" needs OVN', async (line, code) => {
  expect(await cloud.deuteron(...line.split(' '))).toEqual({
    code,
    stdout: '',
    stderr: expect.stringMatching(/^deuteron: .* needs OVN.*mechanism_drivers\n$/),
  });
});

it('hands the cloud back, and then serves what its drivers need', async () => {
  expect(await cloud.deuteron('handback')).toMatchObject({ code: 1, stderr: expect.stringContaining('still runs') });
  await cloud.service('maintenance').stop();
  const late = await alice.portOn(network);
  await Promise.all(cloud.services.map((service) => service.stop()));

  await cloud.sql(`INSERT INTO deuteron_set_aside (destination, order_key, holds_up, item, subject, created_at, attempts)
    VALUES ('designate', 'key', TRUE, '{}', 'a name', NOW(6), 1)`);
  const refused = await cloud.deuteron('handback', '--timeout', '0');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('1 for designate (set aside)') });
  await cloud.sql('DELETE FROM deuteron_set_aside');

  const handed = await cloud.deuteron('handback', '--json');

  expect(handed.stderr).not.toMatch(/^deuteron: /m);
  expect(JSON.parse(handed.stdout)).toEqual({ discarded: {}, unwritten: [] });
  expect((await cloud.notifications(late)).map(({ event_type }) => event_type)).toContain('port.create.end');

  const args = [join(ROOT, 'bin/deuteron.js'), 'serve', '--config-file', cloud.configFile];
  const env = { OS_DEFAULT__BIND_PORT: new URL(cloud.service('api-gateway').url).port };
  const serve = spawn(process.execPath, args, { env, stdio: 'ignore' });
  const ended = once(serve, 'close');
  try {
    await eventually(expectEveryServiceToRun, { timeoutMs: 90_000 });
  } finally {
    serve.kill();
  }
  expect(await ended).toEqual([0, null]);
  cloud.leaveBroken();
}, 180_000);
