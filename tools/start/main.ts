// `npm start`: a private cloud on loopback, with no authentication, until Ctrl-C.
import { join, resolve } from 'node:path';
import { InvalidArgumentError, program } from 'commander';
import { claim } from '../cloud/claim.ts';
import { Cloud } from '../cloud/cloud.ts';
import { type Daemon, startAll, untilInterrupted } from '../cloud/daemon.ts';
import { mariaDbIn } from '../cloud/mariadb.ts';
import { rabbitMqIn } from '../cloud/rabbitmq.ts';
import { isFree } from '../cloud/wait.ts';
import { build, ROOT } from '../cloud/workspace.ts';
import { mariaDbHome } from './mariadb-home.ts';
import { tour } from './tour.ts';

const DATABASE = 'neutron';

/** In the order in which they are stopped. */
const started: { stop(): Promise<unknown> }[] = [];

function parsePort(text: string): number {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('A port is 1 to 65535.');
  return Number(text);
}

async function startServers(folder: string) {
  const home = await mariaDbHome(join(folder, 'mariadb'));
  const sql = await mariaDbIn(home.folder, { user: home.user });
  const bus = await rabbitMqIn(join(folder, 'rabbitmq'));
  started.push(sql.daemon, bus.daemon, bus.epmd);
  await bus.epmd.start();
  await startAll([sql.daemon, bus.daemon, { start: build }]);
  await sql.mariadb.createDatabase(DATABASE);
  const withoutNova = { notify_nova_on_port_status_changes: false, notify_nova_on_port_data_changes: false };
  const config = {
    DEFAULT: { ...withoutNova, auth_strategy: 'noauth', transport_url: bus.rabbitmq.transportUrl('/') },
    database: { connection: sql.mariadb.url(DATABASE) },
  };
  return { config, daemons: [sql.daemon, bus.daemon] };
}

async function start(folder: string, apiPort: number): Promise<Daemon[]> {
  await claim(
    folder,
    `A cloud is already running in ${folder}. For a second one: npm start -- --state FOLDER --port N`,
  );
  if (!(await isFree(apiPort))) throw new Error(`Port ${apiPort} cannot be used. Name another: npm start -- --port N`);
  const { config, daemons } = await startServers(folder);
  const cloud = await Cloud.prepare({ folder, config, apiPort });
  started.unshift(cloud);
  await cloud.deuteron('db', 'upgrade');
  await cloud.start();
  console.log(tour(cloud));
  return [...cloud.daemons, ...daemons];
}

const { state, port } = program
  .name('npm start --')
  .option('--state <folder>', 'where the data, configuration and logs are kept', join(ROOT, '.state/cloud'))
  .option('--port <number>', "the API's port", parsePort, 9696)
  .parse()
  .opts<{ state: string; port: number }>();

try {
  const ended = await untilInterrupted(await start(resolve(process.env.INIT_CWD ?? '', state), port));
  if (ended) throw new Error(`${ended.name} has ended, so the cloud stops. See ${ended.logFile}.`);
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
for (const part of started) await part.stop();
