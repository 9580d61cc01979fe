import { Requeue } from '@deuteron/platform/messaging';
import { Unavailable } from '@deuteron/platform/runtime';
import { eventually, freshVhost } from '@deuteron/testing';
import { connect } from 'amqplib';
import { lastValueFrom } from 'rxjs';
import { GREETER, LEADER, startService } from './service.ts';

const vhost = await freshVhost();
const start = (settings = {}) => startService({ DEFAULT: { transport_url: vhost.transportUrl }, ...settings });
const connection = await connect(vhost.amqpUrl, { noDelay: true });
const channel = await connection.createChannel();
afterAll(() => connection.close());

it("serves Nest's own send and emit", async () => {
  await using service = await start();

  await lastValueFrom(service.rpc.emit({ ...GREETER, method: 'note' }, { n: 1 }));
  const reply = await lastValueFrom(service.rpc.send({ ...GREETER, method: 'greet' }, { name: 'Bob' }));

  expect(reply.greeting).toBe('Hello, Bob');
  expect(service.notes).toEqual([{ n: 1 }]);
});

it('gives each of many concurrent calls its own reply', async () => {
  await using service = await start();
  const names = Array.from({ length: 300 }, (_, index) => `user ${index}`);

  const replies = await Promise.all(names.map((name) => service.rpc.call(GREETER, 'greet', { name })));

  expect(replies.map(({ greeting }) => greeting)).toEqual(names.map((name) => `Hello, ${name}`));
});

it('reports an outage behind the server as that outage', async () => {
  await using service = await start();

  const failure = await service.rpc.call(GREETER, 'needOvn').catch((error) => error);

  expect(failure).toBeInstanceOf(Unavailable);
  expect(failure).toMatchObject({ dependency: 'OVN_Northbound', detail: 'connection refused' });
});

it('drops what it cannot read, and serves on', async () => {
  await using service = await start();
  const envelope = (message: string) => JSON.stringify({ 'oslo.version': '2.0', 'oslo.message': message });

  for (const text of ['', 'null', '{', envelope('[]'), envelope('{}'), envelope('{"method": "note", "args": 5}')]) {
    channel.sendToQueue(GREETER.topic, Buffer.from(text));
  }
  channel.sendToQueue(GREETER.topic, Buffer.from(envelope('{"method": "note", "args": {"last": true}}')));

  await eventually(() => expect(service.notes).toEqual([{ last: true }]));
  expect(service.isReady()).toBe(true);
});

it('finishes the calls under way before it stops', async () => {
  await using client = await start();
  await client.server.stop(GREETER.topic);
  let slow;
  {
    await using server = await start();
    slow = client.rpc.call(GREETER, 'dawdle', { ms: 300 });
    await client.rpc.call(GREETER, 'note');
    expect(server.notes).toHaveLength(1);
  }

  expect(await slow).toBe('done');
});

it('reaches the readers of a fanout that return after its exchange went away', async () => {
  await using sender = await start();
  const everyone = { ...GREETER, fanout: true };
  await sender.rpc.cast(everyone, 'note', { n: 1 });
  await sender.server.stop(GREETER.topic);
  await sender.rpc.cast(everyone, 'note', { n: 2 });

  await using first = await start();
  await using second = await start();
  await sender.rpc.cast(everyone, 'note', { n: 3 });

  await eventually(() => expect([first.notes, second.notes]).toEqual([[{ n: 3 }], [{ n: 3 }]]));
});

it('reads fanouts from a stream where the cloud uses streams', async () => {
  await using streams = await freshVhost();
  const oslo_messaging_rabbit = {
    rabbit_quorum_queue: true,
    rabbit_transient_quorum_queue: true,
    rabbit_stream_fanout: true,
  };
  await using service = await start({ DEFAULT: { transport_url: streams.transportUrl }, oslo_messaging_rabbit });

  await service.rpc.cast({ ...GREETER, fanout: true }, 'note', { n: 1 });

  await eventually(() => expect(service.notes).toEqual([{ n: 1 }]));
});

it('makes its queues again when an operator deletes them', async () => {
  await using service = await start({ oslo_messaging_notifications: { driver: 'messagingv2' } });
  const notification = { event_type: 'port.create.end', payload: {} };
  await service.notifier.publish(notification);

  await channel.deleteQueue('notifications.info');
  await expect(service.notifier.publish(notification)).rejects.toThrow('notifications.info is gone');
  await service.notifier.publish(notification);
  expect((await channel.checkQueue('notifications.info')).messageCount).toBe(1);

  await channel.deleteQueue(GREETER.topic);
  await eventually(() => service.rpc.call(GREETER, 'greet', { name: 'Bob' }));
});

it('works with queues that were declared under other settings', async () => {
  await using first = await start();
  await first.server.stop(GREETER.topic);
  await using durable = await start({ oslo_messaging_rabbit: { amqp_durable_queues: true } });

  await first.rpc.call(GREETER, 'note', { n: 1 });

  expect(durable.notes).toEqual([{ n: 1 }]);
});

it('sends notifications to brokers of their own', async () => {
  await using telemetry = await freshVhost();
  const oslo_messaging_notifications = { driver: 'messagingv2', transport_url: telemetry.transportUrl };
  await using service = await start({ oslo_messaging_notifications });
  const numbers = Array.from({ length: 50 }, (_, index) => index);

  await Promise.all(numbers.map((payload) => service.notifier.publish({ event_type: 'port.create.end', payload })));

  const reader = await connect(telemetry.amqpUrl, { noDelay: true });
  const payloads = [];
  const record = ({ content }) => payloads.push(JSON.parse(JSON.parse(content)['oslo.message']).payload);
  await (await reader.createChannel()).consume('notifications.info', record);
  await eventually(() => expect(payloads).toEqual(numbers)).finally(() => reader.close());
});

describe('a topic that one copy leads', () => {
  it('keeps a call until a copy starts it', async () => {
    await using service = await start();
    const call = service.rpc.call(LEADER, 'work');
    await eventually(async () =>
      expect(await channel.checkQueue(LEADER.topic)).toMatchObject({ messageCount: 1, consumerCount: 0 }),
    );

    await service.server.start(LEADER.topic);

    expect(await call).toBe('done');
  });

  it('never runs a call whose caller has given up', async () => {
    await using service = await start();
    let runs = 0;
    service.leader.onWork = () => ++runs;
    await expect(service.rpc.call(LEADER, 'work', {}, { timeoutMs: 50 })).rejects.toThrow(
      'leader is unavailable: no reply to work',
    );
    await eventually(async () => expect((await channel.checkQueue(LEADER.topic)).messageCount).toBe(0));

    await service.server.start(LEADER.topic);

    expect(await service.rpc.call(LEADER, 'work')).toBe(1);
  });

  it('runs calls side by side, however low the prefetch count is', async () => {
    await using service = await start({ oslo_messaging_rabbit: { rabbit_qos_prefetch_count: 1 } });
    const allStarted = Promise.withResolvers();
    let started = 0;
    service.leader.onWork = () => {
      if (++started === 3) allStarted.resolve('done');
      return allStarted.promise;
    };
    await service.server.start(LEADER.topic);

    expect(await Promise.all([1, 2, 3].map(() => service.rpc.call(LEADER, 'work')))).toEqual(Array(3).fill('done'));
  });

  it('hands a call under way to the next leader', async () => {
    await using old = await start();
    await using next = await start();
    next.leader.onWork = () => 'by the next';
    old.leader.onWork = async () => {
      await old.server.stop(LEADER.topic);
      await next.server.start(LEADER.topic);
      throw new Requeue();
    };
    await old.server.start(LEADER.topic);

    expect(await old.rpc.call(LEADER, 'work')).toBe('by the next');
  });
});
