import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Config, createLogger, withProject, withRequestId } from '@deuteron/platform/runtime';
import { All, Controller, Req, Res, type OnModuleInit } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Histogram } from 'prom-client';
import { ApiCatalog } from '../api.js';
import { Caller, shareOf } from '../caller.js';
import { ApiLimits } from '../options.js';
import type { Route } from '../route.js';
import { Admission } from './admission.js';
import { sendFailure } from './failure.js';
import { parseJsonBody } from './json-body.js';
import { Origins } from './origin.js';
import { Router } from './router.js';
import { whenOver } from './when-over.js';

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

  constructor(
    private readonly catalog: ApiCatalog,
    private readonly admission: Admission,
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
      try {
        await this.#answer(request, reply, trace);
      } catch (error) {
        sendFailure(reply, error);
      }
      this.#record(request, reply.statusCode, trace, performance.now() - started);
    });
  }

  async #answer(request: FastifyRequest, reply: FastifyReply, trace: Trace): Promise<void> {
    const credentials = await this.admission.authenticate(request);
    const caller = (trace.caller = new Caller(this.catalog.api.policy.for(credentials)));
    const project = shareOf(credentials);
    const release = this.admission.admit(project);
    let body: unknown;
    try {
      const handle = () => this.#handle(request, reply, caller, trace);
      const kind = ['GET', 'HEAD'].includes(request.method) ? 'read' : 'write';
      body = await withProject(project, () => caller.withRemoteChecks(kind, handle));
    } finally {
      // A long list is still being read while it is sent.
      if (body instanceof Readable) whenOver(reply, release);
      else release();
    }
    void reply.send(body);
  }

  /** Sets the reply's status, and resolves to its body. */
  async #handle(request: FastifyRequest, reply: FastifyReply, caller: Caller, trace: Trace): Promise<unknown> {
    const [path = '', ...search] = request.url.split('?');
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
    reply.code(route.status);
    // Nothing can be sent before every object of a list has its answer.
    return body instanceof Readable && this.catalog.api.policy.asksOnReads ? text(body) : body;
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
