import { isIP } from 'node:net';
import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { ApiOptions, ProxyOptions } from '../options.js';

function header(request: FastifyRequest, name: string): string | undefined {
  // Each proxy appends, so the first value is the one that the client used.
  return request.headers[name]?.toString().split(',')[0]?.trim();
}

function forwarded(request: FastifyRequest, key: 'proto' | 'host' | 'for'): string | undefined {
  return (
    new RegExp(`(?:^|;)\\s*${key}="?([^;"]+)`, 'i').exec(header(request, 'forwarded') ?? '')?.[1] ??
    header(request, `x-forwarded-${key}`)
  );
}

/** Where the client is, and where it reached the API. */
@Injectable()
export class Origins {
  readonly #fixed: string | undefined;
  readonly #behindProxy: boolean;

  constructor(config: Config) {
    this.#fixed = config.get(ApiOptions).network_link_prefix?.replace(/\/+$/, '');
    this.#behindProxy = config.get(ProxyOptions).enable_proxy_headers_parsing;
  }

  /** Behind a proxy, the address that the proxy names. */
  clientOf(request: FastifyRequest): string {
    const named = this.#behindProxy ? forwarded(request, 'for') : undefined;
    const address = named?.replace(/^\[(.*)\](:\d+)?$/, '$1').replace(/^([\d.]+):\d+$/, '$1') ?? '';
    return isIP(address) ? address : request.ip;
  }

  /** For the links in a reply. */
  of(request: FastifyRequest): string {
    if (this.#fixed) return this.#fixed;
    if (!this.#behindProxy) return `${request.protocol}://${request.host}`;
    const prefix = header(request, 'x-forwarded-prefix')?.replace(/\/+$/, '') ?? '';
    return `${forwarded(request, 'proto') ?? request.protocol}://${forwarded(request, 'host') ?? request.host}${prefix}`;
  }
}
