import { once } from 'node:events';
import { chmod, mkdir, rm } from 'node:fs/promises';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { dirname } from 'node:path';
import { addressVersion } from '@deuteron/ip';
import { Config, createLogger, messageOf, StartupError, Unavailable } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { Counter } from 'prom-client';
import { ADDRESS_HEADER, NETWORK_HEADER } from './haproxy-config.js';
import { LocalPorts } from './local-ports.js';
import { type MetadataResponse, NovaMetadata, NovaTimeout } from './nova-metadata.js';
import { ProxyOptions } from './options.js';

const log = createLogger('metadata');
const requests = new Counter({
  name: 'deuteron_metadata_requests_total',
  help: 'Requests for metadata, by the status of the answer.',
  labelNames: ['status'],
});

/** All that an instance ever sends is its encrypted password, of about a kilobyte. */
const MAX_BODY_BYTES = 65_536;
const SOCKET_MODES = { user: 0o644, group: 0o664, all: 0o666 };

/** Takes the requests of every network's haproxy, works out whose they are, and relays Nova's answers. */
@Injectable()
export class RequestServer {
  private readonly server = createServer((request, response) => void this.respond(request, response));
  private readonly options: ProxyOptions;

  constructor(
    private readonly ports: LocalPorts,
    private readonly nova: NovaMetadata,
    config: Config,
  ) {
    this.options = config.get(ProxyOptions);
  }

  async start(): Promise<void> {
    const { metadata_proxy_socket: path, metadata_backlog: backlog } = this.options;
    try {
      await mkdir(dirname(path), { recursive: true });
      await rm(path, { force: true });
      await once(this.server.listen({ path, backlog }), 'listening');
      await chmod(path, socketMode(this.options));
    } catch (error) {
      throw new StartupError(`[DEFAULT] metadata_proxy_socket ${path} cannot be used: ${messageOf(error)}`);
    }
  }

  /** Lets the requests in progress finish. */
  async stop(): Promise<void> {
    await once(this.server.close(), 'close');
    await this.nova.close();
  }

  private async respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { status, headers, body } = await this.answer(request).catch(responseToFailure);
    requests.inc({ status });
    response.statusCode = status;
    response.setHeaders(new Map(Object.entries(headers))).end(body);
  }

  private async answer(request: IncomingMessage): Promise<MetadataResponse> {
    const { method = 'GET', url: path = '', headers } = request;
    // A header that came twice reads as a list, which is neither an address nor a network's id.
    const [network, address] = [String(headers[NETWORK_HEADER]), String(headers[ADDRESS_HEADER])];
    if (!addressVersion(address)) return refusal(400, 'The request does not come from exactly one address.');
    if (!path.startsWith('/')) return refusal(400, 'Ask for a path that starts with "/".');

    const instance = this.ports.instanceAt(network, address);
    if (!instance) {
      log.info({ network, address }, 'An address that is no instance here has asked for metadata');
      return refusal(404, `No instance on this host has the address ${address} on this network.`);
    }
    const body = await bodyOf(request);
    if (!body) return refusal(413, `A request may carry at most ${MAX_BODY_BYTES} bytes.`);

    const answer = await this.nova.ask({ method, path, body, address, instance });
    log.debug({ network, address, instance: instance.id, method, path, status: answer.status }, 'Relayed a request');
    if (answer.status === 403) log.warn("Nova refuses a request. Is metadata_proxy_shared_secret the same as Nova's?");
    return answer;
  }
}

/** Resolves to nothing once the body is too long. */
async function bodyOf(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    length += chunk.length;
    if (length > MAX_BODY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The cause names the operator's hosts, so it goes to the log and not to the instance. */
function responseToFailure(err: unknown): MetadataResponse {
  log.warn({ err }, 'A request for metadata has failed');
  if (err instanceof NovaTimeout) return refusal(504, 'The metadata service took too long. Try again.');
  if (err instanceof Unavailable) return refusal(503, 'The metadata service cannot be reached. Try again.');
  return refusal(500, 'The request could not be handled.');
}

function refusal(status: number, reason: string): MetadataResponse {
  return { status, headers: { 'content-type': 'text/plain; charset=utf-8', connection: 'close' }, body: `${reason}\n` };
}

function socketMode(options: ProxyOptions): number {
  const { metadata_proxy_socket_mode: mode, metadata_proxy_user: user, metadata_proxy_group: group } = options;
  if (mode !== 'deduce') return SOCKET_MODES[mode];
  const isRoot = (account: string) => ['', '0', 'root'].includes(account);
  if (isRoot(user)) return SOCKET_MODES.user;
  return isRoot(group) ? SOCKET_MODES.group : SOCKET_MODES.all;
}
