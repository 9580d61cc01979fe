import { createLogger, newRequestId, Unavailable, withRequestId } from '@deuteron/platform/runtime';
import type { MessageHandler } from '@nestjs/microservices';
import { isObject } from 'class-validator';
import { isObservable, lastValueFrom } from 'rxjs';
import { RpcContext, type Route } from './endpoint.js';
import { contextOf, fromEnvelope, type MessageContext } from './envelope.js';
import { noSuchMethod, RemoteFailure, Requeue, unsupportedVersion } from './failures.js';
import { handlerSeconds } from './metrics.js';
import { serves } from './target.js';

const log = createLogger('rpc');

export interface Request {
  method: string;
  args: object;
  version: string;
  namespace: string | undefined;
  context: MessageContext;
  /** Absent from a cast. */
  replyTo: { queue: string; id: string } | undefined;
  /** oslo.messaging's `call_monitor_timeout`: the caller gives up unless it gets a heartbeat this often. */
  callMonitorTimeoutMs: number | undefined;
}

export type Handler = Route & { handle: MessageHandler };

export function readRequest(content: Buffer): Request {
  const message = fromEnvelope(content);
  const { method, version, namespace, _msg_id: id, _reply_q: queue, _timeout: timeout } = message;
  const args = message.args ?? {};
  if (typeof method !== 'string') throw new SyntaxError('it names no method');
  if (!isObject(args)) throw new SyntaxError('its arguments are not an object');
  return {
    method,
    args,
    version: typeof version === 'string' ? version : '1.0',
    namespace: typeof namespace === 'string' ? namespace : undefined,
    context: contextOf(message),
    replyTo: typeof id === 'string' && typeof queue === 'string' ? { queue, id } : undefined,
    callMonitorTimeoutMs: typeof timeout === 'number' && timeout > 0 ? timeout * 1000 : undefined,
  };
}

/** Runs one topic's requests, each under its caller's request id. */
export class Dispatcher {
  constructor(
    private readonly topic: string,
    private readonly handlers: readonly Handler[],
  ) {}

  dispatch(request: Request): Promise<unknown> {
    const { request_id } = request.context;
    return withRequestId(typeof request_id === 'string' ? request_id : newRequestId(), () => this.run(request));
  }

  private async run(request: Request): Promise<unknown> {
    const labels = { topic: this.topic, method: 'unknown', outcome: 'ok' };
    const stopTimer = handlerSeconds.startTimer();
    try {
      const { method, handle } = this.handlerFor(request);
      labels.method = method;
      const result: unknown = await handle(request.args, new RpcContext([request.context, request.version]));
      return isObservable(result) ? await lastValueFrom(result, { defaultValue: null }) : result;
    } catch (error) {
      labels.outcome = error instanceof Requeue ? 'requeued' : 'failed';
      this.report(request, error);
      throw error;
    } finally {
      stopTimer(labels);
    }
  }

  private handlerFor({ method, version, namespace }: Request): Handler {
    const compatible = this.handlers.filter(
      ({ endpoint }) => endpoint.namespace === namespace && serves(endpoint.version ?? '1.0', version),
    );
    const handler = compatible.find((candidate) => candidate.method === method);
    if (handler) return handler;
    throw compatible.length > 0 ? noSuchMethod(method) : unsupportedVersion(version, method);
  }

  private report({ method, replyTo }: Request, error: unknown): void {
    if (error instanceof Requeue) return;
    const what = `${method} on ${this.topic} failed`;
    if (error instanceof RemoteFailure || error instanceof Unavailable) {
      log[replyTo ? 'debug' : 'warn'](`${what}: ${error.message}`);
    } else {
      log.error({ err: error }, what);
    }
  }
}
