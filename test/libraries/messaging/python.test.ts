import { join } from 'node:path';
import { RemoteFailure } from '@deuteron/platform/messaging';
import { withRequestId } from '@deuteron/platform/runtime';
import { eventually, freshFolder, freshVhost, toIni } from '@deuteron/testing';
import { connect } from 'amqplib';
import { startPythonPeer } from './python-peer.ts';
import { GREETER, startService } from './service.ts';

const PYTHON = { topic: 'python', version: '2.1', namespace: 'peer' };

async function startBoth(rabbit = {}) {
  const vhost = await freshVhost();
  const settings = {
    DEFAULT: { transport_url: vhost.transportUrl, host: 'controller' },
    oslo_messaging_rabbit: rabbit,
    oslo_messaging_notifications: { driver: 'messagingv2' },
  };
  const folder = await freshFolder({ 'neutron.conf': toIni(settings) });
  const stack = new AsyncDisposableStack();
  const python = stack.use(startPythonPeer(join(folder.path, 'neutron.conf')));
  const service = stack.use(await startService(settings));
  await python.serve(PYTHON.topic, 'compute1');
  return Object.assign(stack, { python, service, vhost, settings });
}

const peers = await startBoth();
const { python, service } = peers;
afterAll(() => peers.disposeAsync());

describe('Python as the client', () => {
  it('gets a result, and its context and request id reach the handler', async () => {
    const context = { user_id: 'alice', roles: ['member'], request_id: 'req-from-python' };

    expect(await python.call(GREETER, 'greet', { name: 'Zoë 🌍' }, { context })).toEqual({
      greeting: 'Hello, Zoë 🌍',
      caller: expect.objectContaining(context),
      requestId: 'req-from-python',
    });
  });

  it('casts to any server, to a named one, and to all', async () => {
    await python.cast(GREETER, 'note', { to: 'any' });
    await python.cast({ ...GREETER, server: 'controller' }, 'note', { to: 'named' });
    await python.cast({ ...GREETER, fanout: true }, 'note', { to: 'all' });

    await eventually(() => expect(service.notes.map(({ to }) => to).sort()).toEqual(['all', 'any', 'named']));
  });

  it('is served by namespace, and at older minor versions', async () => {
    const formal = { topic: GREETER.topic, namespace: 'formal', version: '2.0' };

    expect(await python.call(formal, 'greet', { name: 'Bob' })).toBe('Good day, Bob');
    expect(await python.call({ topic: GREETER.topic }, 'greet', { name: 'Bob' })).toMatchObject({
      greeting: 'Hello, Bob',
    });
  });

  it.each([
    ['ValueError', 'no such colour', GREETER, 'refuse', {}],
    ['RangeError', 'a bug', GREETER, 'crash', {}],
    ['TypeError', 'name must be a string', GREETER, 'greet', { name: 7 }],
    ['NoSuchMethod_Remote', 'constructor', GREETER, 'constructor', {}],
    ['UnsupportedVersion_Remote', '1.4', { ...GREETER, version: '1.4' }, 'greet', { name: 'Bob' }],
    ['UnsupportedVersion_Remote', '1.3', { ...GREETER, namespace: 'other' }, 'greet', { name: 'Bob' }],
  ])('raises %s: %s', async (type, text, target, method, args) => {
    await expect(python.call(target, method, args)).rejects.toMatchObject({
      type,
      message: expect.stringContaining(text),
    });
  });

  it('is kept waiting for a long call that it monitors', async () => {
    expect(await python.call(GREETER, 'dawdle', { ms: 2500 }, { options: { call_monitor_timeout: 2 } })).toBe('done');
  });
});

describe('Python as the server', () => {
  it('answers a call, and sees its context and request id', async () => {
    const reply = await withRequestId('req-from-node', () =>
      service.rpc.call(PYTHON, 'echo', { ports: [1, null, 'é'] }, { context: { project_id: 'alpha' } }),
    );

    expect(reply).toMatchObject({
      args: { ports: [1, null, 'é'] },
      context: { project_id: 'alpha', request_id: 'req-from-node' },
    });
  });

  it.each([{}, { server: 'compute1' }, { fanout: true }])('takes a cast to %j', async (address) => {
    await service.rpc.cast({ ...PYTHON, ...address }, 'note', address);

    expect(await python.hear()).toEqual(address);
  });

  it.each([
    ['KeyError', 'builtins', PYTHON, 'fail'],
    ['NoSuchMethod', 'oslo_messaging.rpc.dispatcher', PYTHON, 'absent'],
    ['UnsupportedVersion', 'oslo_messaging.rpc.dispatcher', { ...PYTHON, version: '3.0' }, 'echo'],
  ])('fails with %s', async (type, module, target, method) => {
    const failure = await service.rpc.call(target, method).catch((error) => error);

    expect(failure).toBeInstanceOf(RemoteFailure);
    expect(failure).toMatchObject({ type, module });
  });
});

describe('Python as a listener', () => {
  it('reads a notification that was published before it started', async () => {
    const notification = {
      event_type: 'floatingip.update.end',
      payload: { floatingip: { id: 'f1', floating_ip_address: '203.0.113.5' } },
      context: { project_name: 'alpha' },
      message_id: '0b0f7a4e-8d50-4a3c-9f38-0d9d3f6f1a11',
    };
    await service.notifier.publish({ ...notification, timestamp: new Date('2026-03-04T05:06:07.089Z') });
    await python.listen('notifications');

    expect(await python.hear()).toMatchObject({
      ...notification,
      publisher_id: 'network.controller',
      timestamp: '2026-03-04 05:06:07.089000',
    });
  });

  it('reads the older driver too, on every configured topic', async () => {
    const oslo_messaging_notifications = { driver: 'messaging', topics: 'designate,ceilometer' };
    await using older = await startService({ ...peers.settings, oslo_messaging_notifications });
    await python.listen('designate');
    await python.listen('ceilometer');

    await older.notifier.publish({ event_type: 'port.delete.end', payload: { port_id: 'p1' } });

    expect([await python.hear(), await python.hear()]).toMatchObject([
      { payload: { port_id: 'p1' } },
      { payload: { port_id: 'p1' } },
    ]);
  });
});

it('declares quorum queues as Python does', async () => {
  await using quorum = await startBoth({ rabbit_quorum_queue: true, rabbit_quorum_delivery_limit: 5 });
  await quorum.service.notifier.publish({ event_type: 'network.create.end', payload: {} });
  expect(await quorum.python.call(GREETER, 'greet', { name: 'Bob' })).toMatchObject({ greeting: 'Hello, Bob' });
  expect(await quorum.service.rpc.call(PYTHON, 'echo', { n: 1 })).toMatchObject({ args: { n: 1 } });

  // The broker accepts a declaration only if it equals what exists, whichever side made that.
  const connection = await connect(quorum.vhost.amqpUrl);
  quorum.defer(() => connection.close());
  const channel = await connection.createChannel();
  for (const queue of ['python', 'greeter', 'greeter.controller', 'notifications.info']) {
    await channel.assertQueue(queue, { durable: true, arguments: { 'x-queue-type': 'quorum', 'x-delivery-limit': 5 } });
  }
});
