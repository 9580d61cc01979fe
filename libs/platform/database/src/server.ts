/** What kind of server a connection leads to, and the settings that its session needs. */
import { allNamed } from '@deuteron/platform/runtime';
import type { Pipeline, Server } from './pipeline.js';

const SETTINGS = `SET SESSION time_zone = '+00:00', sql_mode = 'TRADITIONAL', innodb_lock_wait_timeout = 4,
  group_concat_max_len = 1073741824`;

/** The greeting cannot be asked instead, since ProxySQL puts a version of its own there. */
const DESCRIPTION = "SHOW VARIABLES WHERE variable_name IN ('version', 'wsrep_on')";

/** Makes a Galera node apply what others have committed before it reads. */
const GALERA_SETTING = 'wsrep_sync_wait = 1';

/** The subquery cache would make a temporary table for each of our subqueries, which cost one probe of an index without it. */
const mariaDbSettings = (idleSeconds: number) =>
  `optimizer_switch = 'subquery_cache=off', idle_write_transaction_timeout = ${idleSeconds}`;

/**
 * Prepares a new connection. Should this process hang or its host vanish, the server would keep its rows locked for
 * hours, so it is told to end a transaction that has been idle for `idleSeconds`.
 *
 * The first packet must begin with SET and hold several statements. ProxySQL then keeps the session on one connection
 * to the server, and passes every later SET on unread. Otherwise it would lend out a connection for each statement.
 */
export async function configureSession(pipeline: Pipeline, idleSeconds: number): Promise<Server> {
  const { variables } = await allNamed({
    settings: pipeline.send(SETTINGS),
    isolation: pipeline.send('SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED'),
    variables: pipeline.send(DESCRIPTION) as Promise<{ Variable_name: string; Value: string }[]>,
  });
  const valueOf = (name: string) => variables.find(({ Variable_name }) => Variable_name === name)?.Value ?? '';
  const server = { isMariaDb: valueOf('version').includes('MariaDB'), isGalera: valueOf('wsrep_on') === 'ON' };
  const own = [
    ...(server.isMariaDb ? [mariaDbSettings(idleSeconds)] : []),
    ...(server.isGalera ? [GALERA_SETTING] : []),
  ];
  if (own.length > 0) await pipeline.send(`SET SESSION ${own.join(', ')}`);
  return server;
}

/**
 * The statements around a transaction that writes. MySQL has no timeout for an idle transaction, so the timeout for an
 * idle connection is shortened while one lasts.
 */
export function transactionStatements({ isMariaDb }: Server, idleSeconds: number) {
  const shorten = isMariaDb ? [] : [`SET SESSION wait_timeout = ${idleSeconds}`];
  const restore = isMariaDb ? [] : ['SET SESSION wait_timeout = DEFAULT'];
  return {
    start: ['START TRANSACTION', ...shorten],
    commit: [...restore, 'COMMIT'],
    rollBack: ['ROLLBACK', ...restore],
  };
}
