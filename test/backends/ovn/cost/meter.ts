import { startCloud } from '@deuteron/testing';

const SERVER_LOGS = [
  '--log-output=TABLE',
  '--userstat',
  // Rows that an index condition turns down would go uncounted.
  '--optimizer-switch=index_condition_pushdown=off',
];
const REPEATS = 3;
const TRANSACTION_CONTROL = /^(\/\*M! )?(SET|START|BEGIN|COMMIT|ROLLBACK)\b/i;
const HEARTBEAT = /^INSERT INTO `?deuteron_services\b/i;
/** The gateway asks whether RPC agents are served every two seconds, with whichever write comes next. */
const AGENTS_POLL = /^SELECT[\s(]+EXISTS \(SELECT 1 FROM deuteron_leases\b/i;

const median = (numbers: number[]) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** A cloud in which only the gateway and the translator work, and whose servers tell what each request made them do. */
export async function startMeteredCloud() {
  const cloud = await startCloud({
    services: ['api-gateway', 'agent-liveness'],
    chassis: ['compute1'],
    ownMariaDb: SERVER_LOGS,
  });
  await Promise.all([cloud.service('agent-liveness').stop(), cloud.servers.northd.stop()]);
  await cloud.sql("GRANT ALL ON *.* TO translator IDENTIFIED BY 'translator'");
  const connection = cloud.database.url.replace(/\/\/.*@/, '//translator:translator@');
  await cloud.addService('ovn-translator', { database: { connection } });
  const { northbound } = cloud.servers;

  async function statements() {
    const packets = await cloud.sql(`SELECT user_host, argument FROM mysql.general_log
      WHERE command_type = 'Query' AND thread_id <> CONNECTION_ID()`);
    const sentBy = (account: string) =>
      packets
        .filter(({ user_host }) => user_host.startsWith(account))
        .map(({ argument }) => argument.split(';\n').map((text) => text.trim()))
        .map((texts) =>
          texts.filter((text) => ![TRANSACTION_CONTROL, HEARTBEAT, AGENTS_POLL].some((form) => form.test(text))),
        )
        .filter((texts) => texts.length > 0);
    // The translator polls the outbox, and writes its bookkeeping for many requests at once.
    const isForTheRequest = (text: string) => /^(\(*SELECT|WITH)\b/i.test(text) && !text.includes('deuteron_outbox');
    const gateway = sentBy('deuteron');
    const translator = sentBy('translator').flat().filter(isForTheRequest);
    return { trips: gateway.length, gateway: gateway.flat().length, translator: translator.length };
  }

  function operationsSince(offset: number): unknown[] {
    const requests = northbound
      .log()
      .slice(offset)
      .matchAll(/received request, method="transact", params=(.*), id=/g);
    return Array.from(requests).flatMap(([, params]) => JSON.parse(params).slice(1));
  }

  async function once(request: () => Promise<unknown>) {
    await cloud.settled('ovn');
    const offset = northbound.log().length;
    for (const reset of ['TRUNCATE mysql.general_log', 'FLUSH TABLE_STATISTICS', 'SET GLOBAL general_log = ON'])
      await cloud.sql(reset);
    await request();
    await cloud.sql('SET GLOBAL general_log = OFF');
    const tables = await cloud.sql(`SELECT table_name AS name, rows_read FROM information_schema.table_statistics
      WHERE table_schema = DATABASE() AND table_name NOT IN ('deuteron_outbox', 'deuteron_services')`);
    const rows = Object.fromEntries(tables.map(({ name, rows_read }) => [name, rows_read]));
    const operations = operationsSince(offset);
    const bytes = { ovsdb: JSON.stringify(operations).length };
    return { counts: { ...(await statements()), ovsdb: operations.length }, rows, bytes };
  }

  /**
   * Each of `requests` prepares a request and resolves to the function that makes it. The median of a few runs leaves
   * out what only some do, such as counting a quota.
   */
  async function costsOf(requests: Record<string, () => Promise<() => Promise<unknown>>>) {
    const tables = await cloud.sql(`SELECT table_name AS name FROM information_schema.tables
      WHERE table_schema = DATABASE() AND table_rows > 0`);
    // InnoDB renews its statistics only every ten seconds.
    await cloud.sql(
      'ANALYZE TABLE ??',
      tables.map(({ name }) => name),
    );
    await northbound.appctl('vlog/set', 'jsonrpc:console:dbg');
    const costs = { counts: {}, rows: {}, bytes: {} };
    for (const [name, prepare] of Object.entries(requests)) {
      const runs = [];
      while (runs.length < REPEATS) {
        // However slow the machine is, a create belongs to a burst, unless `prepare` says otherwise.
        await cloud.sql('UPDATE deuteron_quota_credits SET expires_at = GREATEST(expires_at, NOW())');
        runs.push(await once(await prepare()));
      }
      for (const part of Object.keys(costs)) {
        const keys = runs.flatMap((run) => Object.keys(run[part]));
        costs[part][name] = Object.fromEntries(
          keys.map((key) => [key, median(runs.map((run) => run[part][key] ?? 0))]),
        );
      }
    }
    await northbound.appctl('vlog/set', 'jsonrpc:console:info');
    return costs;
  }

  return { cloud, costsOf };
}
