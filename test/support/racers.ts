import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, type TestSystem, type User } from '@deuteron/testing';

/** Set by `npm run test:galera`. */
export const ON_GALERA = process.env.DEUTERON_TEST_GALERA !== undefined;
const CLIENTS = 30;
/** Long enough for two requests to reach their commits, and well short of the 5 s after which a node is given up. */
const STALL_MS = 300;

/** What counts here is who wins, also on a machine so busy that the last in a queue would get 503. */
export const PATIENT = { deuteron: { sql_timeout: 40, ovn_timeout: 30 } };

/** The options of each further gateway. It also makes what a test reads behind the API up to date. */
export async function furtherGateways(system: TestSystem) {
  if (ON_GALERA) await system.sql('SET wsrep_sync_wait = 1');
  const { nodes, name, url } = system.database;
  const urls = ON_GALERA ? nodes.slice(1).map(({ mariadb }) => mariadb.url(name)) : [url];
  return urls.map((connection) => ({ database: { connection } }));
}

type Gateway = { url: string };
/** Turns a user into the same user at the contender's own gateway. */
type At = (user: User) => User;

/** `ok`, or the status and type of the refusal. */
async function outcomeOf(request: Promise<unknown>): Promise<string> {
  try {
    await request;
    return 'ok';
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return `${error.status} ${error.type}`;
  }
}

/** Clients of two gateways on one MariaDB, or of a gateway on each node of a Galera cluster. */
export class Racers {
  constructor(
    readonly system: TestSystem,
    private readonly gateways: Gateway[],
  ) {}

  /** Lets 30 clients go at once, spread over the gateways, and counts their outcomes. */
  async allAtOnce(attempt: (at: At, index: number) => Promise<unknown>): Promise<Record<string, number>> {
    const attempts = Array.from({ length: CLIENTS }, (_, index) => outcomeOf(attempt(this.#at(index), index)));
    const groups = Map.groupBy(await Promise.all(attempts), (outcome) => outcome);
    return Object.fromEntries([...groups].map(([outcome, { length }]) => [outcome, length]));
  }

  /**
   * Sends two requests at once through different gateways. On Galera the third node stalls meanwhile, as behind a slow
   * link, so each request reaches its commit before its node has heard of the other: only certification parts them.
   */
  async race(...contenders: [(at: At) => Promise<unknown>, (at: At) => Promise<unknown>]): Promise<string[]> {
    const stalled = this.system.database.nodes.at(2)?.daemon.whilePaused(() => sleep(STALL_MS));
    const outcomes = await Promise.all(contenders.map((attempt, index) => outcomeOf(attempt(this.#at(index)))));
    await stalled;
    return outcomes;
  }

  #at(index: number): At {
    return (user) => user.via(this.gateways[index % this.gateways.length]);
  }
}

/** How often a race is run. Which of two requests comes first is left to chance. */
export const ROUNDS = ON_GALERA ? 6 : 2;
