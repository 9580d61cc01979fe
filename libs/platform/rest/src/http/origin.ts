import { Config } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { ApiOptions, ProxyOptions } from '../options.js';

function header(request: FastifyRequest, name: string): string | undefined {
  // Each proxy appends, so the first value is the one that the client used.
  return request.headers[name]?.toString().split(',')[0]?.trim();
}

/** Where the client reached the API, for the links in a reply. */
@Injectable()
export class Origins {
  readonly #fixed: string | undefined;
  readonly #behindProxy: boolean;

  constructor(config: Config) {
    this.#fixed = config.get(ApiOptions).network_link_prefix?.replace(/\/+$/, '');
    this.#behindProxy = config.get(ProxyOptions).enable_proxy_headers_parsing;
  }

  of(request: FastifyRequest): string {
    if (this.#fixed) return this.#fixed;
    if (!this.#behindProxy) return `${request.protocol}://${request.host}`;
    const forwarded = (key: 'proto' | 'host'): string | undefined =>
      new RegExp(`(?:^|;)\\s*${key}="?([^;"]+)`, 'i').exec(header(request, 'forwarded') ?? '')?.[1] ??
      header(request, `x-forwarded-${key}`);
    const prefix = header(request, 'x-forwarded-prefix')?.replace(/\/+$/, '') ?? '';
    return `${forwarded('proto') ?? request.protocol}://${forwarded('host') ?? request.host}${prefix}`;
  }
}
