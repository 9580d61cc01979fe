import { Authenticator } from '@deuteron/platform/identity';
import { Config, createLogger, withRequestId } from '@deuteron/platform/runtime';
import { All, Controller, Req, Res, type OnModuleInit } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Histogram } from 'prom-client';
import { ApiCatalog } from '../api.js';
import { Caller } from '../caller.js';
import { ServiceUnavailable } from '../errors.js';
import { ApiLimits } from '../options.js';
import type { Route } from '../route.js';
import { sendFailure } from './failure.js';
import { parseJsonBody } from './json-body.js';
import { Origins } from './origin.js';
import { Router } from './router.js';

const log = createLogger('api');
const PREFIX = '/v2.0';

const durations = new Histogram({
  name: 'deuteron_api_request_duration_seconds',
  help: 'Time to answer API requests.',
  labelNames: ['method', 'route', 'status'],
  buckets: [0.005, 0.02, 0.05, 0.2, 1, 5],
});

/** What is learned of a request on the way, for its log line and its metric. */
interface Trace {
  route?: Route;
  caller?: Caller;
}

/** The one controller behind every route under /v2.0. */
@Controller()
export class ApiController implements OnModuleInit {
  readonly #limits: ApiLimits;
  #router = new Router([]);
  #inFlight = 0;

  constructor(
    private readonly catalog: ApiCatalog,
    private readonly authenticator: Authenticator,
    private readonly origins: Origins,
    config: Config,
  ) {
    this.#limits = config.get(ApiLimits);
  }

  onModuleInit(): void {
    const { routes, policy } = this.catalog.api;
    this.#router = new Router(routes);
    policy.follow();
  }

  @All([PREFIX, `${PREFIX}/*`])
  serve(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return withRequestId(request.id, async () => {
      const [started, trace]: [number, Trace] = [performance.now(), {}];
      this.#inFlight++;
      try {
        await this.#answer(request, reply, trace);
      } catch (error) {
        sendFailure(reply, error);
      } finally {
        this.#inFlight--;
      }
      this.#record(request, reply.statusCode, trace, performance.now() - started);
    });
  }

  async #answer(request: FastifyRequest, reply: FastifyReply, trace: Trace): Promise<void> {
    if (this.#inFlight > this.#limits.max_concurrent_requests) {
      throw new ServiceUnavailable('The server has more requests than it can work on. Try again shortly.');
    }
    const [path = '', ...search] = request.url.split('?');
    const credentials = await this.authenticator.authenticate(request.headers, { method: request.method, path });
    const caller = (trace.caller = new Caller(this.catalog.api.policy.for(credentials)));
    const { route, params } = this.#router.match(request.method, path.slice(PREFIX.length));
    trace.route = route;
    const body = await route.handle({
      caller,
      param: (name) => params.get(`:${name}`) ?? '',
      query: new URLSearchParams(search.join('?')),
      body: parseJsonBody(request.body, this.#limits.max_body_depth),
      ifMatch: request.headers['if-match'],
      origin: this.origins.of(request),
      path,
    });
    if (route.status !== 204) reply.type('application/json');
    void reply.code(route.status).send(body);
  }

  #record({ method, url, headers }: FastifyRequest, status: number, { route, caller }: Trace, ms: number): void {
    durations.observe({ method: route?.method ?? 'none', route: route?.path ?? 'none', status }, ms / 1000);
    const { user_id, project_id } = caller?.authority.credentials ?? {};
    const global_request_id = headers['x-openstack-request-id'];
    // A query string may hold a secret, as a filter on a VPN key does.
    const path = url.split('?', 1)[0];
    log.info(
      { method, path, status, ms: Math.round(ms * 10) / 10, user_id, project_id, global_request_id },
      'Answered',
    );
  }
}
