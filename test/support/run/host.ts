// What the workers of one Jest run share lives in Jest's main process. They ask for it over a Unix socket, and each
// thing is made when it is first asked for, so a run of unit tests builds and starts nothing.
import { once } from 'node:events';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Daemon } from '../../../tools/cloud/daemon.ts';
import { build } from '../../../tools/cloud/workspace.ts';

const PREFIX = 'deuteron_test_';

/** Folders, databases and vhosts are named after the process of their run, so that any run can tell what is left over. */
function isLeftOver(name: string): boolean {
  const pid = Number(new RegExp(`^${PREFIX}(\\d+)_`).exec(name)?.[1]);
  if (!pid) return false;
  try {
    process.kill(pid, 0);
    return pid === process.pid;
  } catch (error) {
    return error.code === 'ESRCH';
  }
}

export class Host {
  readonly #daemons: Daemon[] = [];
  readonly #sweeps: (() => Promise<unknown>)[] = [];
  readonly #made = new Map<string, Promise<unknown>>();
  readonly #server = createServer((request, response) => {
    this.#provide(request.url.slice(1)).then(
      (made) => response.end(JSON.stringify(made ?? null)),
      (error) => response.writeHead(500).end(error.message),
    );
  });
  #folder: string;

  readonly #recipes = {
    build,
    mariadb: async () => {
      const { MYSQL, readAddresses, STANDING_SERVERS, startMariaDb, startMySql } = await import('./servers.ts');
      if (MYSQL || !STANDING_SERVERS) {
        const { mariadb, daemon } = await (MYSQL ? startMySql : startMariaDb)(this.#folder);
        this.#daemons.push(daemon);
        return mariadb;
      }
      const { MariaDb } = await import('../../../tools/cloud/mariadb.ts');
      const address = (await readAddresses(STANDING_SERVERS)).mariadb;
      const mariadb = new MariaDb(address);
      this.#sweeps.push(async () => {
        for (const name of (await mariadb.databases()).filter(isLeftOver)) await mariadb.dropDatabase(name);
      });
      return address;
    },
    rabbitmq: async () => {
      const { readAddresses, STANDING_SERVERS, startRabbitMq } = await import('./servers.ts');
      if (!STANDING_SERVERS) {
        const { rabbitmq, daemon, epmd } = await startRabbitMq(this.#folder);
        this.#daemons.push(daemon, epmd);
        return rabbitmq.address;
      }
      const { RabbitMq } = await import('../../../tools/cloud/rabbitmq.ts');
      const rabbitmq = new RabbitMq((await readAddresses(STANDING_SERVERS)).rabbitmq);
      this.#sweeps.push(async () => {
        for (const name of (await rabbitmq.vhosts()).filter(isLeftOver)) await rabbitmq.dropVhost(name);
      });
      return rabbitmq.address;
    },
  };

  async open(): Promise<void> {
    this.#folder = await mkdtemp(join(tmpdir(), `${PREFIX}${process.pid}_`));
    await once(this.#server.listen(join(this.#folder, 'host.sock')), 'listening');
    process.env.DEUTERON_TEST_RUN = this.#folder;
  }

  async close(): Promise<void> {
    this.#server.close();
    await Promise.all(this.#daemons.map((daemon) => daemon.kill()));
    // Runs that end together may sweep the same things, and what one leaves the next takes.
    await Promise.allSettled(this.#sweeps.map((sweep) => sweep()));
    const folders = (await readdir(tmpdir())).filter(isLeftOver);
    await Promise.allSettled(folders.map((name) => rm(join(tmpdir(), name), { recursive: true })));
  }

  #provide(name: string): Promise<unknown> {
    if (!this.#made.has(name)) this.#made.set(name, this.#recipes[name]());
    return this.#made.get(name);
  }
}

export const host = new Host();
