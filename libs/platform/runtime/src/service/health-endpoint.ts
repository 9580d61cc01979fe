import { once } from 'node:events';
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { join } from 'node:path';
import { isPort } from 'class-validator';
import { register } from 'prom-client';
import type { Config } from '../config/config.js';
import { messageOf } from '../errors.js';
import type { Health } from '../health.js';
import { vitals } from '../vitals.js';
import { ServiceOptions } from './service-options.js';

interface Reply {
  readonly status: number;
  readonly type: string;
  readonly body: string;
}

/** Serves liveness, readiness, idleness and metrics for as long as the process lives, and returns the URL. */
export async function serveHealth(service: string, config: Config, health: Health): Promise<string> {
  const server = createServer((request, response) => {
    void answer(request.url?.split('?')[0], health)
      .catch((error: unknown) => json(500, { error: messageOf(error) }))
      .then(({ status, type, body }) => response.writeHead(status, { 'content-type': type }).end(body));
  });
  const address = await listen(server, service, config);
  publishTarget(service, address, config);
  return `http://${address}`;
}

async function answer(path: string | undefined, health: Health): Promise<Reply> {
  switch (path) {
    case '/healthz':
      return json(200, { alive: true });
    case '/readyz': {
      const readiness = health.readiness();
      return json(readiness.ready ? 200 : 503, readiness);
    }
    case '/idlez': {
      const busy = [...new Set([...vitals.workers].filter((worker) => worker.busy).map(({ name }) => name))];
      const failing = Array.from(vitals.troubles.keys(), ({ name }) => name);
      return json(busy.length === 0 ? 200 : 503, { idle: busy.length === 0, busy, failing });
    }
    case '/metrics':
      health.readiness();
      return { status: 200, type: register.contentType, body: await register.metrics() };
    default:
      return json(404, { error: 'The paths here are /healthz, /readyz, /idlez and /metrics.' });
  }
}

function json(status: number, body: object): Reply {
  return { status, type: 'application/json', body: `${JSON.stringify(body)}\n` };
}

async function listen(server: Server, service: string, config: Config): Promise<string> {
  const { health_host: host, health_ports } = config.get(ServiceOptions);
  const wanted = health_ports[service] ?? '0';
  if (!isPort(wanted)) throw config.invalid(ServiceOptions, 'health_ports', `must give ${service} a port up to 65535`);
  try {
    await once(server.listen(Number(wanted), host), 'listening');
  } catch (error) {
    const culprit = /EADDRINUSE|EACCES/.test(messageOf(error)) ? 'health_ports' : 'health_host';
    throw config.invalid(ServiceOptions, culprit, `cannot be used: ${messageOf(error)}`);
  }
  const { port } = server.address() as AddressInfo;
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

function publishTarget(service: string, address: string, config: Config): void {
  const { targets_dir } = config.get(ServiceOptions);
  if (!targets_dir) return;
  const path = join(targets_dir, `${service}.json`);
  try {
    mkdirSync(targets_dir, { recursive: true });
    // Renamed into place, so that a reader never sees half a file.
    writeFileSync(`${path}.new`, `${JSON.stringify([{ targets: [address], labels: { service } }])}\n`);
    renameSync(`${path}.new`, path);
  } catch (error) {
    throw config.invalid(ServiceOptions, 'targets_dir', `cannot be written to: ${messageOf(error)}`);
  }
  process.on('exit', () => rmSync(path, { force: true }));
}
