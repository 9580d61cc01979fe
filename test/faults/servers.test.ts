import { eventually, startCloud } from '@deuteron/testing';
import { Load, type Replies, WITHOUT_OVN, WRITE_PATH } from './load.ts';
import { REPLY_BOUND_MS } from './outcomes.ts';

const TIMEOUT_MS = 300_000;

const WITHOUT_SQL: Replies = {
  create: ['done', 'refused', 'unsure'],
  update: ['done', 'refused', 'unsure', 'stored'],
  delete: ['done', 'refused', 'unsure'],
  read: ['done', 'refused'],
};

const readiness = async (cloud) => (await fetch(`${cloud.service('api-gateway').healthUrl}/readyz`)).status;

/** The timeouts are the defaults, and a hang outlasts them, since the bound on a reply is a promise about those. */
async function stopsThenHangs(cloud, name: string, server, allowed: Replies, meanwhile: (load: Load) => unknown) {
  using first = await Load.start(cloud);
  await server.whileStopped(() => meanwhile(first));
  await first.expectRecovery(`${name} stops`, allowed);

  using second = await Load.start(cloud);
  await server.whilePaused(() => Promise.all([meanwhile(second), second.runFor(REPLY_BOUND_MS + 500)]));
  await second.expectRecovery(`${name} hangs`, allowed);
}

const answersWithoutOvn = (cloud) => async (load: Load) => {
  await load.untilAnswered({ create: 'refused', update: 'stored', delete: 'done', read: 'done' });
  expect(await readiness(cloud)).toBe(200);
};

it.concurrent(
  'loses nothing when Northbound stops or hangs under writes',
  async () => {
    await using cloud = await startCloud(WRITE_PATH);

    await stopsThenHangs(cloud, 'Northbound', cloud.servers.northbound, WITHOUT_OVN, answersWithoutOvn(cloud));
    await cloud.verify();
  },
  TIMEOUT_MS,
);

it.concurrent(
  'loses nothing when RabbitMQ stops or hangs under writes',
  async () => {
    // Nobody reads the notifications until the end, and only a durable queue keeps them through a restart.
    const config = { oslo_messaging_rabbit: { amqp_durable_queues: true } };
    await using cloud = await startCloud({ ...WRITE_PATH, ownRabbitMq: true, config });

    await stopsThenHangs(cloud, 'RabbitMQ', cloud.servers.rabbitmq, WITHOUT_OVN, answersWithoutOvn(cloud));
    await cloud.verify();
  },
  TIMEOUT_MS,
);

it.concurrent(
  'loses nothing when MariaDB stops, hangs or dies under writes',
  async () => {
    await using cloud = await startCloud({ ...WRITE_PATH, ownMariaDb: true });
    const { mariadb } = cloud.servers;
    const refusesAll = (load: Load) => load.untilAnswered({ create: 'refused', read: 'refused' });

    await stopsThenHangs(cloud, 'MariaDB', mariadb, WITHOUT_SQL, refusesAll);

    using load = await Load.start(cloud);
    await mariadb.whileKilled(() => refusesAll(load));
    await load.expectRecovery('MariaDB is killed', WITHOUT_SQL);

    // A load balancer sends nothing to a gateway that is not ready, so no request is there to show that MariaDB is back.
    await mariadb.whileKilled(async () => {
      await expect(load.user.ports.list()).rejects.toFailWith(503, 'ServiceUnavailable', /MariaDB/);
      await eventually(async () => expect(await readiness(cloud)).toBe(503));
    });
    await eventually(async () => expect(await readiness(cloud)).toBe(200));
    await cloud.verify();
  },
  TIMEOUT_MS,
);
