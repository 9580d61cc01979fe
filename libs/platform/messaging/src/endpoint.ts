import { Catch, Controller, UseFilters, UsePipes } from '@nestjs/common';
import type { ArgumentMetadata, PipeTransform, RpcExceptionFilter } from '@nestjs/common';
import { BaseRpcContext, MessagePattern } from '@nestjs/microservices';
import { plainToInstance } from 'class-transformer';
import { validateSync, type ValidationError } from 'class-validator';
import { throwError, type Observable } from 'rxjs';
import type { MessageContext } from './envelope.js';
import { invalidArguments } from './failures.js';
import type { ArgumentsOf, ReplyOf, Topic } from './topic.js';

/** What a controller serves. A topic's queues and flags are the union of those of its controllers. */
export interface Endpoint {
  topic: string;
  /** The newest version served, as `major.minor`; 1.0 if absent. */
  version?: string;
  namespace?: string;
  /** `[DEFAULT] control_exchange` if absent. */
  exchange?: string;
  /** Also take requests addressed to this server, which is named by `[DEFAULT] host`. */
  addressable?: boolean;
  /** Also take casts to every server of the topic. */
  fanout?: boolean;
  /** Take nothing until `RpcServer.start(topic)`: for a service of which one copy leads. */
  standby?: boolean;
  /**
   * Running a request twice is harmless. It then stays with the broker until it is answered, and another server gets it
   * if this one dies or throws `Requeue`. Other requests run at most once.
   */
  idempotent?: boolean;
}

export interface Route {
  endpoint: Endpoint;
  method: string;
}

/** What `@Ctx()` gives a handler. */
export class RpcContext extends BaseRpcContext<[MessageContext, string]> {
  /** Who the request is made for. */
  get caller(): MessageContext {
    return this.args[0];
  }

  /** The version that the caller asked for. */
  get version(): string {
    return this.args[1];
  }
}

/** Checks a `@Payload()` parameter by the class-validator decorators of its class. */
class CheckArguments implements PipeTransform {
  transform(value: unknown, { metatype, data }: ArgumentMetadata): unknown {
    if (value instanceof RpcContext || data !== undefined || !metatype || metatype === Object) return value;
    const args = plainToInstance<object, unknown>(metatype, value);
    const errors = validateSync(args, { forbidUnknownValues: false });
    if (errors.length > 0) throw invalidArguments(errors.flatMap(problemsOf).join('; '));
    return args;
  }
}

function problemsOf({ property, constraints = {}, children = [] }: ValidationError): string[] {
  return [...Object.values(constraints), ...children.flatMap(problemsOf).map((problem) => `${property}.${problem}`)];
}

/** Nest would replace a handler's error by "Internal server error" before the transport sees it. */
@Catch()
class KeepError implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

const methodsByPrototype = new WeakMap<object, ((endpoint: Endpoint) => void)[]>();

type HandlerOf<Method> = (args: ArgumentsOf<Method>, context: RpcContext) => ReplyOf<Method> | Promise<ReplyOf<Method>>;

/** Serves one of the topic's methods in an `@RpcController` of that topic, for calls and casts alike. */
export function RpcMethod<Methods, Name extends keyof Methods & string>(topic: Topic<Methods>, method: Name) {
  return <Handler extends HandlerOf<Methods[Name]>>(
    prototype: object,
    key: string,
    descriptor: TypedPropertyDescriptor<Handler>,
  ): void => {
    const register = (endpoint: Endpoint) => {
      if (endpoint.topic !== topic.topic || endpoint.version !== topic.version)
        throw new TypeError(
          `${method} belongs to ${topic.topic} ${topic.version ?? '1.0'}, which its controller does not serve`,
        );
      const pattern = [endpoint.topic, endpoint.namespace, endpoint.version, method].join('/');
      MessagePattern(pattern, { endpoint, method } satisfies Route)(prototype, key, descriptor);
    };
    methodsByPrototype.set(prototype, [...(methodsByPrototype.get(prototype) ?? []), register]);
  };
}

export function RpcController(endpoint: Endpoint): ClassDecorator {
  return (controller) => {
    for (const register of methodsByPrototype.get(controller.prototype as object) ?? []) register(endpoint);
    Controller()(controller);
    UsePipes(new CheckArguments())(controller);
    UseFilters(new KeepError())(controller);
  };
}
