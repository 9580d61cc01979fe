import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Namespace } from '@deuteron/node/host';
import { type Config, DefaultOptions } from '@deuteron/platform/runtime';
import { Counter } from 'prom-client';
import { ProxyOptions } from './options.js';

const starts = new Counter({
  name: 'deuteron_metadata_haproxy_starts_total',
  help: 'Times that a haproxy was started.',
});

/** One network's haproxy, which outlives the agent. Its files are where Neutron's agent has them, so either can take over. */
export class Haproxy {
  private readonly configFile: string;
  private readonly pidFile: string;

  constructor(
    config: Config,
    networkId: string,
    private readonly namespace: Namespace,
  ) {
    this.configFile = join(config.get(DefaultOptions).state_path, 'ovn-metadata-proxy', `${networkId}.conf`);
    this.pidFile = join(config.get(ProxyOptions).external_pids, `${networkId}.pid.haproxy`);
  }

  async isRunning(): Promise<boolean> {
    const pid = await this.pid();
    return pid !== undefined && (await this.namespace.hasProcess(pid));
  }

  /** Leaves alone one that runs with this configuration. */
  async ensure(configuration: string): Promise<void> {
    if ((await this.isRunning()) && (await contentOf(this.configFile)) === configuration) return;
    await this.remove();
    for (const file of [this.configFile, this.pidFile]) await mkdir(dirname(file), { recursive: true });
    await writeFile(this.configFile, configuration);
    await this.namespace.run(['haproxy', '-D', '-f', this.configFile, '-p', this.pidFile]);
    starts.inc();
  }

  async remove(): Promise<void> {
    await this.namespace.stopProcesses();
    // It is still there if someone has deleted the namespace's name from under it.
    const stray = await this.pid();
    if (stray !== undefined) process.kill(stray, 'SIGKILL');
    for (const file of [this.configFile, this.pidFile]) await rm(file, { force: true });
  }

  /** After a crash or a reboot, the number in the file can be another program's. */
  private async pid(): Promise<number | undefined> {
    const pid = Number.parseInt(await contentOf(this.pidFile));
    const [program, ...args] = (await contentOf(`/proc/${pid}/cmdline`)).split('\0');
    return program?.endsWith('haproxy') && args.includes(this.configFile) ? pid : undefined;
  }
}

function contentOf(file: string): Promise<string> {
  return readFile(file, 'utf8').catch(() => '');
}
