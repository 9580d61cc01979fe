// One MariaDB and one RabbitMQ serve a whole test run, or all runs on a machine; each cloud gets a database and a vhost.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type MariaDbAddress, mariaDbIn } from '../../../tools/cloud/mariadb.ts';
import { mySqlIn } from '../../../tools/cloud/mysql.ts';
import { type RabbitMqAddress, rabbitMqIn } from '../../../tools/cloud/rabbitmq.ts';

/** The folder of the servers that `npm run test:servers` keeps running, if tests are to use them. */
export const STANDING_SERVERS = process.env.DEUTERON_TEST_SERVERS;

/** The release of MySQL, such as 8.4, that takes the shared MariaDB's place. */
export const MYSQL = process.env.DEUTERON_TEST_MYSQL;

export interface Addresses {
  mariadb: MariaDbAddress;
  rabbitmq: RabbitMqAddress;
}

export async function startMariaDb(folder: string, args?: string[]) {
  const server = await mariaDbIn(join(folder, 'mariadb'), { throwaway: true, args });
  await server.daemon.start();
  return server;
}

export async function startMySql(folder: string) {
  const server = await mySqlIn(join(folder, 'mysql'), MYSQL);
  await server.daemon.start();
  return server;
}

export async function startRabbitMq(folder: string, config?: string[]) {
  const server = await rabbitMqIn(join(folder, 'rabbitmq'), { config });
  await server.epmd.start();
  await server.daemon.start();
  return server;
}

export async function publishAddresses(folder: string, addresses: Addresses): Promise<void> {
  await writeFile(join(folder, 'addresses.json'), JSON.stringify(addresses), { mode: 0o600 });
}

export async function readAddresses(folder: string): Promise<Addresses> {
  try {
    return JSON.parse(await readFile(join(folder, 'addresses.json'), 'utf8'));
  } catch (cause) {
    throw new Error(`No test servers run in ${folder}. Run "npm run test:servers", or unset DEUTERON_TEST_SERVERS.`, {
      cause,
    });
  }
}
