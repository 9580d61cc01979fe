/** `http:` and `https:` checks. Rules are evaluated inside transactions, where no server may be called. */
import { readFileSync } from 'node:fs';
import { createLogger, messageOf, StartupError, trustedAuthorities, withDeadline } from '@deuteron/platform/runtime';
import type { Agent } from 'undici';
import type { Subject } from './credentials.js';
import type { Target } from './decision.js';
import type { PolicyOptions } from './options.js';

const log = createLogger('policy');

const CONNECTIONS = 16;
const MAX_REPLY_BYTES = 64 * 1024;

export interface Question {
  readonly url: string;
  readonly rule: string;
  readonly target: Target;
  readonly credentials: Subject;
}

/** A policy server did not answer, so the request is refused. */
export class NoPolicyAnswer extends Error {}

function tlsOf(options: PolicyOptions) {
  const { remote_ssl_verify_server_crt: verify, remote_ssl_ca_crt_file: authority } = options;
  const { remote_ssl_client_crt_file: cert, remote_ssl_client_key_file: key } = options;
  try {
    return {
      rejectUnauthorized: verify,
      ...(verify && { ca: trustedAuthorities(authority) }),
      ...(cert && { cert: readFileSync(cert), key: readFileSync(key || cert) }),
    };
  } catch (error) {
    throw new StartupError(`[oslo_policy] cannot use the files of its remote_ssl options: ${messageOf(error)}`);
  }
}

/** Asks in oslo.policy's format. Only the answer `True` allows. */
export class PolicyServers {
  readonly timeoutMs: number;
  readonly #contentType: string;
  readonly #tls: ReturnType<typeof tlsOf>;
  #agent: Agent | undefined;

  constructor(options: PolicyOptions) {
    this.timeoutMs = options.remote_timeout * 1000;
    this.#contentType = options.remote_content_type;
    this.#tls = tlsOf(options);
  }

  async ask({ url, rule, target, credentials }: Question, signal: AbortSignal): Promise<boolean> {
    const { Agent, request } = await import('./http-client.js');
    this.#agent ??= new Agent({ connections: CONNECTIONS, maxResponseSize: MAX_REPLY_BYTES, connect: this.#tls });
    const parts = {
      rule,
      target: { tenant_id: target.project_id, ...target },
      credentials: { tenant_id: credentials.project_id, ...credentials },
    };
    const fields = Object.entries(parts).map(([name, value]): [string, string] => [name, JSON.stringify(value)]);
    const reply = await request(url, {
      method: 'POST',
      headers: { 'content-type': this.#contentType },
      body: this.#contentType === 'application/json' ? JSON.stringify(parts) : new URLSearchParams(fields).toString(),
      dispatcher: this.#agent,
      signal,
    });
    const text = await reply.body.text();
    if (reply.statusCode >= 500) throw new Error(`${new URL(url).origin} answered ${reply.statusCode}`);
    return reply.statusCode < 300 && /^"*True"*$/.test(text);
  }
}

/** Locking an object raises its revision, so these differ between two attempts at the same write. */
function keyOf({ url, rule, target: { revision_number, updated_at, ...target } }: Question): string {
  return JSON.stringify([url, rule, target]);
}

/**
 * The answers for one request. A rule that meets a check without an answer refuses, which ends the transaction. The
 * server is then asked, and the work runs again. An object that has changed meanwhile is a new question.
 */
export class RemoteAnswers {
  /** Whether the work has been started before. */
  repeating = false;
  readonly #answers = new Map<string, boolean>();
  readonly #open = new Map<string, Question>();

  constructor(private readonly servers: PolicyServers) {}

  /** Undefined until the server has been asked. */
  answerTo(question: Question): boolean | undefined {
    const key = keyOf(question);
    const answer = this.#answers.get(key);
    if (answer === undefined) this.#open.set(key, question);
    return answer;
  }

  /** Runs `work` until it meets no new question, or ends in a way after which it must not run again. */
  async settle<T>(work: () => Promise<T>, mayRepeat: (outcome: PromiseSettledResult<T>) => boolean): Promise<T> {
    const deadline = performance.now() + this.servers.timeoutMs;
    for (; ; this.repeating = true) {
      const outcome = await work().then<PromiseSettledResult<T>, PromiseSettledResult<T>>(
        (value) => ({ status: 'fulfilled', value }),
        (reason: unknown) => ({ status: 'rejected', reason }),
      );
      if (this.#open.size > 0 && mayRepeat(outcome)) await this.#askAll(deadline);
      else if (outcome.status === 'fulfilled') return outcome.value;
      else throw outcome.reason;
    }
  }

  async #askAll(deadline: number): Promise<void> {
    const questions = [...this.#open];
    this.#open.clear();
    const abandon = new AbortController();
    const queue = questions.values();
    const askInTurn = async () => {
      for (const [key, question] of queue) this.#answers.set(key, await this.servers.ask(question, abandon.signal));
    };
    try {
      // A long list leaves connections for other requests.
      const asking = Promise.all(Array.from({ length: CONNECTIONS / 4 }, askInTurn));
      await withDeadline(asking, Math.max(0, deadline - performance.now()), () => new Error('no answer in time'));
    } catch (error) {
      abandon.abort();
      const rule = questions[0]?.[1].rule ?? '';
      log.warn({ rule }, `Refusing a request, since a policy server failed: ${messageOf(error)}`);
      throw new NoPolicyAnswer(`The server that decides on ${rule} gave no answer, so it is disallowed by policy.`);
    }
  }
}
