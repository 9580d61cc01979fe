import { Authenticator } from '@deuteron/platform/identity';
import type { Credentials } from '@deuteron/platform/policy';
import { Config, Shares, type Release } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { ServiceUnavailable } from '../errors.js';
import { ApiLimits, PROJECT_PORTION } from '../options.js';

const REFUSALS = {
  capacity: 'The server has more requests than it can work on. Try again shortly.',
  share: 'This project has more requests under way than its share of the server. Send fewer at once.',
};

/** Divides `max_concurrent_requests` among projects. */
@Injectable()
export class Admission {
  readonly #places: Shares;

  constructor(
    private readonly authenticator: Authenticator,
    config: Config,
  ) {
    this.#places = new Shares(config.get(ApiLimits).max_concurrent_requests, PROJECT_PORTION);
  }

  /** Until its project is known, a request counts toward a share of its token. */
  async authenticate({ headers, method, url }: FastifyRequest): Promise<Credentials> {
    const release = this.admit(`token:${String(headers['x-auth-token'])}`);
    try {
      return await this.authenticator.authenticate(headers, { method, path: url.split('?', 1)[0] ?? '' });
    } finally {
      release();
    }
  }

  /** Takes a place, or refuses at once. */
  admit(project: string): Release {
    const exceeded = this.#places.exceeded(project);
    if (exceeded) throw new ServiceUnavailable(REFUSALS[exceeded]);
    return this.#places.take(project);
  }
}
