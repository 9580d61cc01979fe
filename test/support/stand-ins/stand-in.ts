import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';
import { freePort, LOOPBACK } from '../../../tools/cloud/wait.ts';

export interface Request {
  method: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body?: object;
}

export interface Answer {
  status: number;
  body?: object;
  headers?: Record<string, string>;
}

/** An HTTP service on loopback that plays a neighbour's part, and can go away, hang or fail. */
export abstract class StandIn {
  /** Every request that it has received. */
  readonly requests: Request[] = [];
  #port?: number;
  #gate?: Promise<void>;
  #failure?: number;
  readonly #server = createServer(async (incoming, response) => {
    const sent = await text(incoming).catch(() => '');
    const { method, url, headers } = incoming;
    const [path, search] = url.split('?');
    const query = Object.fromEntries(new URLSearchParams(search));
    const request = { method, path, query, headers, body: sent ? JSON.parse(sent) : undefined };
    this.requests.push(request);
    await this.#gate;
    const answer = this.#failure ? { status: this.#failure } : this.answer(request);
    response.writeHead(answer.status, { 'content-type': 'application/json', ...answer.headers });
    response.end(JSON.stringify(answer.body ?? {}));
  }).on('connection', (socket) => socket.unref());

  protected abstract answer(request: Request): Answer;

  get origin(): string {
    return `http://${LOOPBACK}:${this.#port}`;
  }

  async start(): Promise<void> {
    this.#port ??= await freePort();
    await once(this.#server.listen(this.#port, LOOPBACK), 'listening');
    this.#server.unref();
  }

  async stop(): Promise<void> {
    if (!this.#server.listening) return;
    this.#server.close().closeAllConnections();
    await once(this.#server, 'close');
  }

  /** Connections are refused meanwhile. */
  async whileStopped<T>(action: () => T | Promise<T>): Promise<T> {
    await this.stop();
    return Promise.try(action).finally(() => this.start());
  }

  /** Requests are taken, and answered only afterwards. */
  whilePaused<T>(action: () => T | Promise<T>): Promise<T> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#gate = promise;
    return Promise.try(action).finally(resolve);
  }

  whileFailing<T>(status: number, action: () => T | Promise<T>): Promise<T> {
    this.#failure = status;
    return Promise.try(action).finally(() => (this.#failure = undefined));
  }
}
