import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { DEUTERON, eventually, freePort, type TestCloud } from '@deuteron/testing';

/** Runs `deuteron trial` beside a cloud, with an account that may only SELECT. */
export async function startTrial(cloud: TestCloud) {
  const connection = new URL(cloud.database.url);
  [connection.username, connection.password] = [`trial_${randomUUID().slice(0, 8)}`, randomUUID()];
  await cloud.sql('CREATE USER ? IDENTIFIED BY ?', connection.username, connection.password);
  await cloud.sql('GRANT SELECT ON ??.* TO ?', connection.pathname.slice(1), connection.username);
  const port = await freePort();
  const trial = spawn(
    process.execPath,
    [DEUTERON, 'trial', '--port', String(port), '--config-file', cloud.configFile],
    {
      env: { OS_DATABASE__CONNECTION: connection.href },
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  let log = '';
  trial.stderr.on('data', (chunk) => (log += chunk));
  const ended = once(trial, 'close');
  await eventually(() => expect(log).toContain('Serving the API'), { timeoutMs: 60_000 }).catch((error) => {
    trial.kill();
    throw error;
  });
  return {
    url: `http://127.0.0.1:${port}`,
    async [Symbol.asyncDispose]() {
      trial.kill();
      await ended;
      await cloud.sql('DROP USER ?', connection.username);
    },
  };
}
