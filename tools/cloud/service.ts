import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Daemon } from './daemon.ts';
import { merge, type Settings, toIni } from './settings.ts';
import { freePort, LOOPBACK } from './wait.ts';
import { COMPILE_CACHE, DEUTERON, ROOT } from './workspace.ts';

export interface ServiceSpec {
  /** A folder of `apps/`. */
  app: string;
  /** Tells copies of one application apart. */
  name: string;
  folder: string;
  sharedConfigFile: string;
  /** Options for this process alone. */
  config?: Settings;
  apiPort?: number;
  /** Runs the bundle itself, which takes a third less time than `deuteron serve` and sets no limit on the heap. */
  direct?: boolean;
  /** More arguments for Node itself. */
  nodeArgs?: string[];
  /** A command that runs its arguments in a network namespace. */
  within?: string[];
}

/** One of Deuteron's services, in a process of its own. */
export class Service extends Daemon {
  readonly app: string;
  /** Where it answers /healthz, /readyz, /idlez and /metrics. */
  readonly healthUrl: string;
  /** Where it serves the API, if it is a gateway. */
  readonly url: string;

  private constructor(spec: ServiceSpec, configFile: string, healthPort: number, apiPort: number) {
    const { app, name, folder, sharedConfigFile } = spec;
    const healthUrl = `http://${LOOPBACK}:${healthPort}`;
    const program = spec.direct ? [join(ROOT, `dist/${app}.js`)] : [DEUTERON, 'serve', app];
    super({
      name,
      folder,
      command: [
        ...(spec.within ?? []),
        process.execPath,
        ...(spec.nodeArgs ?? []),
        ...program,
        '--config-file',
        sharedConfigFile,
        '--config-file',
        configFile,
      ],
      env: COMPILE_CACHE,
      ready: () => get(`${healthUrl}/readyz`),
    });
    this.app = app;
    this.healthUrl = healthUrl;
    this.url = `http://${LOOPBACK}:${apiPort}`;
  }

  static async prepare(spec: ServiceSpec): Promise<Service> {
    const [healthPort, apiPort] = [await freePort(), spec.apiPort ?? (await freePort())];
    const ports = { DEFAULT: { bind_port: apiPort }, deuteron: { health_ports: `${spec.app}:${healthPort}` } };
    const configFile = join(spec.folder, `${spec.name}.conf`);
    await mkdir(spec.folder, { recursive: true });
    await writeFile(configFile, toIni(merge(ports, spec.config ?? {})));
    return new Service(spec, configFile, healthPort, apiPort);
  }

  /** Rejects while it has background work to do. */
  async assertIdle(): Promise<void> {
    await get(`${this.healthUrl}/idlez`);
  }

  /** The sum of a metric's samples that carry the given labels. */
  async metric(name: string, labels: Record<string, string> = {}): Promise<number> {
    const wanted = Object.entries(labels).map(([label, value]) => new RegExp(`[{,]${label}="${RegExp.escape(value)}"`));
    const samples = (await get(`${this.healthUrl}/metrics`))
      .split('\n')
      .filter((line) => line.split(/[{ ]/)[0] === name && wanted.every((label) => label.test(line)));
    return samples.reduce((sum, line) => sum + Number(line.slice(line.lastIndexOf(' '))), 0);
  }
}

async function get(url: string): Promise<string> {
  const response = await fetch(url, { headers: { connection: 'close' }, signal: AbortSignal.timeout(10_000) });
  const body = await response.text();
  if (!response.ok) throw new Error(`${url} answers ${response.status} ${body.trim()}`);
  return body;
}
