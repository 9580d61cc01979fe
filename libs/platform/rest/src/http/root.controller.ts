import { existsSync } from 'node:fs';
import { Config } from '@deuteron/platform/runtime';
import { Controller, Get, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { HealthcheckOptions } from '../options.js';
import { Origins } from './origin.js';

/** What is served outside /v2.0, without a token. */
@Controller()
export class RootController {
  constructor(
    private readonly origins: Origins,
    private readonly config: Config,
  ) {}

  @Get('/')
  versions(@Req() request: FastifyRequest): object {
    return {
      versions: [
        { id: 'v2.0', status: 'CURRENT', links: [{ rel: 'self', href: `${this.origins.of(request)}/v2.0/` }] },
      ],
    };
  }

  @Get('/healthcheck')
  healthcheck(@Res() reply: FastifyReply): void {
    const disabled = existsSync(this.config.get(HealthcheckOptions).disable_by_file_path);
    void reply.code(disabled ? 503 : 200).send(disabled ? 'DISABLED BY FILE' : 'OK');
  }
}
