import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Unavailable } from '@deuteron/platform/runtime';
import { eventually, freePort, freshFolder, freshVhost, run } from '@deuteron/testing';
import { GREETER, LEADER, startService } from '../../libraries/messaging/service.ts';

const { path: folder } = await freshFolder();
const pem = (name: string) => join(folder, `${name}.pem`);
for (const name of ['broker', 'stranger']) {
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', pem(`${name}-key`)];
  await run('openssl', [
    'req',
    '-x509',
    ...key,
    '-out',
    pem(name),
    '-subj',
    `/CN=${name}`,
    '-addext',
    'subjectAltName=IP:127.0.0.1',
  ]);
}
const tlsPort = await freePort();
const vhost = await freshVhost({
  ownServer: [
    `listeners.ssl.1 = 127.0.0.1:${tlsPort}`,
    `ssl_options.certfile = ${pem('broker')}`,
    `ssl_options.keyfile = ${pem('broker-key')}`,
  ],
});
const { server: broker, rabbitmq } = vhost;
const { host: address, username, password } = new URL(vhost.transportUrl);
const account = `${username}:${password}`;

const start = (transport_url = vhost.transportUrl, more = {}) =>
  startService({ DEFAULT: { transport_url }, oslo_messaging_notifications: { driver: 'messagingv2' }, ...more });
const greet = async ({ rpc }, timeoutMs = 10_000) =>
  (await rpc.call(GREETER, 'greet', { name: 'Bob' }, { timeoutMs })).greeting;
const notify = ({ notifier }) => notifier.publish({ event_type: 'port.create.end', payload: {} });

it('fails at once while the broker is dead, and recovers when it is back', async () => {
  await using running = await start();
  await running.server.start(LEADER.topic);
  const started = Promise.withResolvers();
  running.leader.onWork = () => started.resolve() ?? new Promise((resolve) => (running.leader.onWork = resolve));
  const underWay = running.rpc.call(LEADER, 'work').catch((error) => error);
  await started.promise;

  await using late = await broker.whileKilled(async () => {
    expect(await underWay).toMatchObject({ name: 'Unavailable', dependency: 'RabbitMQ' });
    await expect(greet(running)).rejects.toThrow(`RabbitMQ is unavailable: ${address}`);
    await expect(running.rpc.cast(GREETER, 'note')).rejects.toThrow(Unavailable);
    await expect(notify(running)).rejects.toThrow(Unavailable);
    expect(running.isReady()).toBe(false);
    running.leader.onWork();
    running.leader.onWork = () => 'still leading';
    return start();
  });

  await eventually(() => expect([running.isReady(), late.isReady()]).toEqual([true, true]));
  expect(await greet(late)).toBe('Hello, Bob');
  expect(await late.rpc.call(LEADER, 'work')).toBe('still leading');
  await notify(running);
});

it('passes over a broker that is away, and leaves one that hangs', async () => {
  await using spare = await freshVhost();
  await rabbitmq.createVhost(spare.name);
  const other = new URL(spare.transportUrl);
  const brokers = [
    `${account}@127.0.0.1:${await freePort()}`,
    `${account}@${address}`,
    `${other.username}:${other.password}@${other.host}`,
  ];
  await using service = await start(`rabbit://${brokers.join(',')}/${spare.name}`);
  expect(await greet(service)).toBe('Hello, Bob');

  await broker.whilePaused(async () => {
    const [call, notification] = [greet(service, 200), notify(service).catch((error) => error)];
    await expect(call).rejects.toThrow('no reply to greet');
    expect(await notification).toMatchObject({ name: 'Unavailable', dependency: 'RabbitMQ' });

    expect(await eventually(() => greet(service))).toBe('Hello, Bob');
  });
});

it('refuses at once, and says why, while the broker is out of memory', async () => {
  await using service = await start();
  await greet(service);

  await rabbitmq.evaluate('vm_memory_monitor:set_vm_memory_high_watermark(0)');
  await eventually(() => expect(greet(service, 100)).rejects.toThrow('low on memory'));
  expect(service.isReady()).toBe(false);
  await rabbitmq.evaluate('vm_memory_monitor:set_vm_memory_high_watermark(0.4)');

  expect(await eventually(() => greet(service))).toBe('Hello, Bob');
});

it('signs in with an escaped password, and names a wrong one as the cause', async () => {
  const secret = 'p@ss:w/ord,?#%+';
  await rabbitmq.evaluate(`
    rabbit_auth_backend_internal:add_user(<<"ops">>, <<"${secret}">>, <<"test">>),
    rabbit_auth_backend_internal:set_permissions(<<"ops">>, <<"/">>, <<".*">>, <<".*">>, <<".*">>, <<"test">>)`);

  await using right = await start(`rabbit://ops:${encodeURIComponent(secret)}@${address}//`);
  await using wrong = await start(`rabbit://ops:wrong@${address}//`);

  expect(await greet(right)).toBe('Hello, Bob');
  await expect(greet(wrong)).rejects.toThrow('ACCESS_REFUSED');
});

it('connects over TLS only to a broker whose certificate it trusts', async () => {
  const url = (host: string) => `rabbit://${account}@${host}:${tlsPort}/${vhost.name}`;
  const trusting = (name: string) => ({ oslo_messaging_rabbit: { ssl: true, ssl_ca_file: pem(name) } });

  await using byOptions = await start(url('127.0.0.1'), trusting('broker'));
  await using byQuery = await start(`${url('127.0.0.1')}?ssl=1&ssl_ca_file=${pem('broker')}`);
  await using otherAuthority = await start(url('127.0.0.1'), trusting('stranger'));
  await using otherName = await start(url('localhost'), trusting('broker'));

  expect([await greet(byOptions), await greet(byQuery)]).toEqual(['Hello, Bob', 'Hello, Bob']);
  await expect(greet(otherAuthority)).rejects.toThrow('self-signed certificate');
  await expect(greet(otherName)).rejects.toThrow('does not match certificate');
});

it("trusts the system's store for a broker, without ssl_ca_file", async () => {
  const { path } = await freshFolder({ 'broker.pem': readFileSync(pem('broker'), 'utf8') });
  process.env.SSL_CERT_DIR = `${path}:${path}/more`;
  using cleanup = new DisposableStack();
  cleanup.defer(() => delete process.env.SSL_CERT_DIR);

  await using service = await start(`rabbit://${account}@127.0.0.1:${tlsPort}/${vhost.name}?ssl=1&ssl_ca_file=`);

  expect(await greet(service)).toBe('Hello, Bob');
});
