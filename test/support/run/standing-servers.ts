// `npm run test:servers`: keeps a MariaDB and a RabbitMQ running, so that test runs need not start their own.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { untilInterrupted } from '../../../tools/cloud/daemon.ts';
import { publishAddresses, STANDING_SERVERS, startMariaDb, startRabbitMq } from './servers.ts';

const folder = STANDING_SERVERS ?? (await mkdtemp(join(tmpdir(), 'deuteron-servers-')));
const [sql, bus] = await Promise.all([startMariaDb(folder), startRabbitMq(folder)]);
const daemons = [sql.daemon, bus.daemon, bus.epmd];
await publishAddresses(folder, { mariadb: sql.mariadb, rabbitmq: bus.rabbitmq.address });
console.log(`Until Ctrl-C, tests use these servers wherever you run:\n\n  export DEUTERON_TEST_SERVERS=${folder}\n`);

await untilInterrupted(daemons);
await Promise.all(daemons.map((daemon) => daemon.kill()));
for (const made of ['addresses.json', 'mariadb', 'rabbitmq']) await rm(join(folder, made), { recursive: true });
