import type { PolicyRules } from '@deuteron/platform/policy';
import { DiscoveryService } from '@nestjs/core';
import type { Api } from './api.js';
import type { Caller } from './caller.js';
import type { Feature } from './features.js';
import type { JsonSchema } from './types/index.js';

export type Method = 'GET' | 'POST' | 'PUT' | 'DELETE';

export interface ApiRequest {
  readonly caller: Caller;
  /** The value of a `:name` in the route's path. */
  param(name: string): string;
  readonly query: URLSearchParams;
  readonly body: unknown;
  readonly ifMatch: string | undefined;
  /** Where clients reach the API, without a path: for links. */
  readonly origin: string;
  readonly path: string;
}

export interface Route {
  readonly method: Method;
  /** Under /v2.0, such as `ports/:id/bindings`. Dashes and underscores are interchangeable. */
  readonly path: string;
  /** The policy rule that `handle` enforces; an undefined one stops the start. Null admits anyone with a token. */
  readonly rule: string | null;
  readonly extension?: Feature;
  readonly status: 200 | 201 | 204;
  /** The shapes of its query parameters, its body and its reply, for the OpenAPI document. */
  readonly query?: Readonly<Record<string, JsonSchema>>;
  readonly request?: JsonSchema;
  readonly response?: JsonSchema;
  /** Resolves to the reply's body: JSON, a `Readable` of JSON text, or nothing. */
  handle(request: ApiRequest): Promise<unknown>;
}

/** For the operations that do not have the shape of a resource. Mark the provider with `@ProvidesRoutes()`. */
export interface RouteProvider {
  readonly rules?: PolicyRules;
  routes(api: Api): Route[];
}

export const ProvidesRoutes = DiscoveryService.createDecorator();
