import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Daemon, freePort, freshFolder, ROOT, run } from '@deuteron/testing';
import { parse } from 'yaml';

const PROGRAMS = join(ROOT, '.state/packages/prometheus/usr/bin');

export const RULE_FILE = join(ROOT, 'charts/deuteron/files/alerts.yaml');
export const RULES = parse(readFileSync(RULE_FILE, 'utf8')).groups.flatMap(({ rules }) => rules);
export const DASHBOARD = JSON.parse(readFileSync(join(ROOT, 'charts/deuteron/files/dashboard.json'), 'utf8'));

/** Rejects with what promtool found, which it prints on either stream. */
export function promtool(args: string[], options?): Promise<string> {
  return run(join(PROGRAMS, 'promtool'), args, options).catch((error) => {
    throw new Error(`${error.message}${error.stdout}`);
  });
}

/** A Prometheus that has the alert rules, and scrapes what is published in a `targets_dir`, as docs/monitoring.md sets it up. */
export async function startPrometheus(targetsDir: string) {
  const config = {
    global: { scrape_interval: '500ms', evaluation_interval: '500ms' },
    rule_files: [RULE_FILE],
    scrape_configs: [{ job_name: 'deuteron', file_sd_configs: [{ files: [join(targetsDir, '*.json')] }] }],
  };
  const { path: folder } = await freshFolder({ 'prometheus.yml': JSON.stringify(config) });
  const address = `127.0.0.1:${await freePort()}`;

  async function get(path: string, parameters = {}) {
    const reply = await (await fetch(`http://${address}/api/v1/${path}?${new URLSearchParams(parameters)}`)).json();
    if (reply.status !== 'success') throw new Error(`${reply.error} in ${JSON.stringify(parameters)}`);
    return JSON.parse(JSON.stringify(reply.data));
  }
  const query = async (query: string) =>
    (await get('query', { query })).result.map(({ metric, value }) => ({ labels: metric, value: Number(value[1]) }));

  const daemon = new Daemon({
    name: 'prometheus',
    folder,
    command: [
      join(PROGRAMS, 'prometheus'),
      '--config.file=prometheus.yml',
      '--storage.tsdb.path=data',
      `--web.listen-address=${address}`,
    ],
    ready: () => query('up'),
  });
  afterAll(() => daemon.kill());
  await daemon.start();
  return { get, query };
}
