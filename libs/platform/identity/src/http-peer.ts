import type { IncomingHttpHeaders } from 'node:http';
import {
  createLogger,
  currentRequestId,
  currentTerm,
  measureBreaker,
  messageOf,
  Unavailable,
  withDeadline,
} from '@deuteron/platform/runtime';
import CircuitBreaker from 'opossum';
import { Histogram } from 'prom-client';
import type { TlsSettings } from './tls.js';

const log = createLogger('identity');

const calls = new Histogram({
  name: 'deuteron_http_call_duration_seconds',
  help: 'HTTP calls to other OpenStack services, by the class of their status.',
  labelNames: ['dependency', 'outcome'],
  buckets: [0.005, 0.025, 0.1, 0.5, 2, 10],
});

const MAX_CONNECTIONS = 32;
const MAX_REPLY_BYTES = 64 * 1024 * 1024;
const OUTAGE_STATUSES = [502, 503, 504];
const DROPPED_CONNECTION = ['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'];
const NO_ANSWER = 'no answer in time';
const BREAKER = {
  timeout: false,
  volumeThreshold: 5,
  errorThresholdPercentage: 50,
  resetTimeout: 2000,
  rollingPercentilesEnabled: false,
  enableSnapshots: false,
} as const;

export interface Exchange {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  url: string;
  headers?: Record<string, string | undefined>;
  body?: unknown;
  /** On the clock of `performance.now()`. */
  deadline: number;
  /** May be sent twice, should a kept-alive connection turn out to be closed. */
  repeatable: boolean;
}

export interface ServiceReply {
  status: number;
  headers: IncomingHttpHeaders;
  /** Parsed JSON; other content as text; undefined when there is none. */
  body: unknown;
}

/** The service is there, but failed on this request, which may itself be the cause. A `cause` in text is its own error. */
export class ServiceFailed extends Unavailable {
  override readonly name = 'ServiceFailed';
}

/** Whether an error says nothing about the request that met it. */
export function isOutage(error: unknown): boolean {
  return error instanceof Unavailable && !(error instanceof ServiceFailed);
}

/** JSON over kept-alive connections to one service, behind a breaker that opens only when the service is unavailable. */
export class HttpPeer {
  private readonly client: ReturnType<typeof openClient>;
  private readonly breaker: CircuitBreaker<[Exchange], ServiceReply>;
  private lastOutage = '';

  constructor(
    private readonly name: string,
    tls: TlsSettings,
    /** See `Service`. */
    private readonly relayed = false,
  ) {
    const connections = relayed ? null : MAX_CONNECTIONS;
    this.client = openClient(tls, connections);
    this.breaker = new CircuitBreaker((exchange: Exchange) => this.attempt(exchange), {
      ...BREAKER,
      errorFilter: (error) => !isOutage(error),
    });
    measureBreaker(name.toLowerCase(), this.breaker);
    this.breaker.on('open', () => log.warn(`Pausing calls to ${name}: ${this.lastOutage}`));
    this.breaker.on('close', () => log.info(`${name} answers again`));
  }

  /** Resolves with any status that answers the request. The rest (5xx, 429, no answer) are `Unavailable`. */
  async send(exchange: Exchange): Promise<ServiceReply> {
    currentTerm()?.assertActive();
    const reply = await this.breaker.fire(exchange).catch((error: unknown) => {
      throw codeOf(error) === 'EOPENBREAKER' ? new Unavailable(this.name, this.lastOutage) : error;
    });
    // Raised outside the breaker: one request that provokes a 500 must not shut out the others.
    if (reply.status >= 500) {
      const Failure = reply.status === 503 ? Unavailable : ServiceFailed;
      throw new Failure(this.name, `it answered ${reply.status}`, { cause: errorTextOf(reply) });
    }
    if (reply.status === 429) throw new Unavailable(this.name, 'it asks for fewer requests');
    return reply;
  }

  async close(): Promise<void> {
    this.breaker.shutdown();
    await (await this.client).agent.destroy();
  }

  private async attempt(exchange: Exchange): Promise<ServiceReply> {
    const { errors } = await this.client;
    const record = calls.startTimer({ dependency: this.name.toLowerCase() });
    const body = exchange.body === undefined ? undefined : JSON.stringify(exchange.body);
    const abandon = new AbortController();
    const term = currentTerm();
    let reply: ServiceReply;
    try {
      // undici sees an abort only once it has a connection, so the deadline needs its own timer.
      const sending = this.transmit(
        exchange,
        body,
        term ? AbortSignal.any([abandon.signal, term.signal]) : abandon.signal,
      );
      reply = await withDeadline(sending, timeLeft(exchange.deadline), () => new Error(NO_ANSWER));
    } catch (error) {
      abandon.abort();
      record({ outcome: 'failed' });
      term?.assertActive();
      if (error instanceof errors.InvalidArgumentError) throw error;
      if (this.relayed && messageOf(error) === NO_ANSWER) throw new ServiceFailed(this.name, NO_ANSWER);
      throw this.outage(messageOf(error), { cause: error });
    }
    record({ outcome: `${Math.floor(reply.status / 100)}xx` });
    if (!this.relayed && OUTAGE_STATUSES.includes(reply.status)) throw this.outage(`it answered ${reply.status}`);
    return reply;
  }

  private async transmit(exchange: Exchange, body: string | undefined, signal: AbortSignal): Promise<ServiceReply> {
    const { agent, request } = await this.client;
    const headers = {
      accept: 'application/json',
      'content-type': body && 'application/json',
      'user-agent': 'deuteron',
      'x-openstack-request-id': currentRequestId(),
      ...exchange.headers,
    };
    const send = () => request(exchange.url, { method: exchange.method, headers, body, signal, dispatcher: agent });
    const response = await send().catch((error: unknown) => {
      if (exchange.repeatable && DROPPED_CONNECTION.includes(codeOf(error))) return send();
      throw error;
    });
    return { status: response.statusCode, headers: response.headers, body: parseBody(await response.body.text()) };
  }

  private outage(reason: string, options?: ErrorOptions): Unavailable {
    this.lastOutage = reason;
    return new Unavailable(this.name, reason, options);
  }
}

export function timeLeft(deadline: number): number {
  return Math.max(1, deadline - performance.now());
}

async function openClient({ rejectUnauthorized, secureContext }: TlsSettings, connections: number | null) {
  const { Agent, errors, Pool, request } = await import('./http-client.js');
  const connectionsTo = (origin: URL) =>
    new Pool(origin, {
      connections,
      maxResponseSize: MAX_REPLY_BYTES,
      ...(origin.protocol === 'https:' && { connect: { rejectUnauthorized, secureContext: secureContext() } }),
    });
  return { agent: new Agent({ factory: (origin) => connectionsTo(new URL(origin)) }), errors, request };
}

function parseBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text === '' ? undefined : text;
  }
}

function errorTextOf({ body = '' }: ServiceReply): string | undefined {
  const text = (typeof body === 'string' ? body : JSON.stringify(body)).slice(0, 400).trim();
  return text === '' || text === '{}' ? undefined : text;
}

function codeOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'code' in error ? String(error.code) : '';
}
