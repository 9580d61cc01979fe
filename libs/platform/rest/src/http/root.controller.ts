import { Config } from '@deuteron/platform/runtime';
import { Controller, Get, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { HTTPNotFound } from '../errors.js';
import { Healthcheck } from './healthcheck.js';
import { Origins } from './origin.js';

/** What is served outside /v2.0, without a token. */
@Controller()
export class RootController {
  readonly #healthcheck: Healthcheck;

  constructor(
    private readonly origins: Origins,
    config: Config,
  ) {
    this.#healthcheck = new Healthcheck(config);
  }

  @Get('/')
  versions(@Req() request: FastifyRequest): object {
    return {
      versions: [
        { id: 'v2.0', status: 'CURRENT', links: [{ rel: 'self', href: `${this.origins.of(request)}/v2.0/` }] },
      ],
    };
  }

  @Get('/healthcheck')
  healthcheck(@Req() { ip, headers, socket }: FastifyRequest, @Res() reply: FastifyReply): void {
    if (!this.#healthcheck.admits(ip, headers)) throw new HTTPNotFound('There is nothing at this path.');
    const trouble = this.#healthcheck.trouble(socket.localPort ?? 0);
    void reply.code(trouble ? 503 : 200).send(trouble ?? 'OK');
  }
}
