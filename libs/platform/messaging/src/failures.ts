import { messageOf, Unavailable } from '@deuteron/platform/runtime';
import { isObject } from 'class-validator';
import { parseObject } from './envelope.js';

const OWN_MODULE = 'deuteron';
const DISPATCHER_MODULE = 'oslo_messaging.rpc.dispatcher';

export interface FailureDetails {
  /** The Python module that holds the class, for Python callers that should raise it as such. */
  module?: string;
  args?: readonly unknown[];
  kwargs?: Readonly<Record<string, unknown>>;
}

/**
 * An exception that crosses the bus with its type. A call rejects with one, and a handler throws one for a failure
 * that it expects. A Python caller raises `module.type(*args, **kwargs)` if it trusts the module.
 */
export class RemoteFailure extends Error {
  override readonly name = 'RemoteFailure';
  readonly module: string;
  readonly args: readonly unknown[];
  readonly kwargs: Readonly<Record<string, unknown>>;

  constructor(
    readonly type: string,
    message: string,
    { module = OWN_MODULE, args = [], kwargs = {} }: FailureDetails = {},
  ) {
    super(message);
    this.module = module;
    this.args = args;
    this.kwargs = kwargs;
  }
}

/** Thrown by a handler of an `idempotent` endpoint to put the request back in its queue, for the next leader. */
export class Requeue extends Error {
  override readonly name = 'Requeue';
}

export function noSuchMethod(method: string): RemoteFailure {
  const details = { module: DISPATCHER_MODULE, args: [method] };
  return new RemoteFailure('NoSuchMethod', `This server has no method ${method}.`, details);
}

export function unsupportedVersion(version: string, method: string): RemoteFailure {
  const details = { module: DISPATCHER_MODULE, args: [version, method] };
  return new RemoteFailure('UnsupportedVersion', `This server cannot serve ${method} at version ${version}.`, details);
}

export function invalidArguments(problems: string): RemoteFailure {
  const message = `Invalid arguments: ${problems}.`;
  return new RemoteFailure('TypeError', message, { module: 'builtins', args: [message] });
}

export function encodeFailure(error: unknown): string {
  const { type, module, message, args, kwargs } = asRemoteFailure(error);
  return JSON.stringify({ class: type, module, message, tb: [], args, kwargs });
}

function asRemoteFailure(error: unknown): RemoteFailure {
  if (error instanceof RemoteFailure) return error;
  if (error instanceof Unavailable) {
    return new RemoteFailure('Unavailable', error.message, { args: [error.dependency, error.detail] });
  }
  return error instanceof Error
    ? new RemoteFailure(error.name, error.message)
    : new RemoteFailure('Error', String(error));
}

/** An outage behind the server is an outage for its caller too, so `Unavailable` arrives as itself. */
export function decodeFailure(text: string): RemoteFailure | Unavailable {
  const fields = parseObject(text);
  const failure = new RemoteFailure(String(fields.class), String(fields.message), {
    module: String(fields.module),
    args: Array.isArray(fields.args) ? fields.args : [],
    kwargs: isObject<Record<string, unknown>>(fields.kwargs) ? fields.kwargs : {},
  });
  if (failure.module !== OWN_MODULE || failure.type !== 'Unavailable') return failure;
  return new Unavailable(String(failure.args[0]), String(failure.args[1]));
}

export function brokerUnavailable(reason: unknown): Unavailable {
  if (reason instanceof Unavailable) return reason;
  return new Unavailable('RabbitMQ', messageOf(reason), { cause: reason });
}
