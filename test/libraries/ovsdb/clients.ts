import { openNorthbound } from '@deuteron/ovn-schema';
import { Config } from '@deuteron/platform/runtime';
import { run, toIni } from '@deuteron/testing';

export const MONITOR = {
  Logical_Switch: { columns: ['name', 'ports', 'external_ids'] },
  Logical_Switch_Port: { columns: ['name', 'up', 'tag', 'addresses'] },
  Address_Set: { columns: ['name', 'addresses', 'external_ids'] },
};

/** A started client of Northbound, which stops at the end of its `await using` block. */
export function dial(remote: string, { monitor = MONITOR, ovn = {}, ...overrides } = {}) {
  const config = Config.fromText(toIni({ ovn: { ovn_nb_connection: remote, ...ovn } }));
  const client = openNorthbound(config, monitor, overrides).start();
  return Object.assign(client, { [Symbol.asyncDispose]: () => client.stop() });
}

export async function connect(remote: string, options?) {
  const client = dial(remote, options);
  await client.whenReady(30_000);
  return client;
}

export const nbctl = (remote: string, ...args: string[]) =>
  run('ovn-nbctl', ['--timeout=30', `--db=${remote}`, ...args]);

export const namesIn = (rows: Iterable<{ name: string }>) => Array.from(rows, ({ name }) => name).sort();
