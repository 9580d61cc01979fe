import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Config, withProject, withRequestId } from '@deuteron/platform/runtime';
import { All, Controller, Req, Res, type OnModuleInit } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Histogram } from 'prom-client';
import { ApiCatalog } from '../api.js';
import { Auditor } from '../audit/auditor.js';
import { Caller, shareOf } from '../caller.js';
import { ApiLimits } from '../options.js';
import type { Route } from '../route.js';
import { AccessLog, createdIdsIn, type Outcome } from './access-log.js';
import { Admission } from './admission.js';
import { sendFailure } from './failure.js';
import { parseJsonBody } from './json-body.js';
import { Origins } from './origin.js';
import { Router } from './router.js';
import { whenOver } from './when-over.js';

const PREFIX = '/v2.0';

const durations = new Histogram({
  name: 'deuteron_api_request_duration_seconds',
  help: 'Time to answer API requests.',
  labelNames: ['method', 'route', 'status'],
  buckets: [0.005, 0.02, 0.05, 0.2, 1, 5],
});

/** What is learned of a request on the way, for its log line, its metric and its audit event. */
interface Trace extends Outcome {
  route?: Route;
  audit?: (status: number) => void;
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
    private readonly accessLog: AccessLog,
    private readonly auditor: Auditor,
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
      const record = this.accessLog.begin(request);
      try {
        await this.#answer(request, reply, trace);
      } catch (error) {
        trace.errorType = sendFailure(reply, error);
      }
      const [ms, status, { route }] = [performance.now() - started, reply.statusCode, trace];
      durations.observe({ method: route?.method ?? 'none', route: route?.path ?? 'none', status }, ms / 1000);
      record(status, { ...trace, ms });
      trace.audit?.(status);
    });
  }

  async #answer(request: FastifyRequest, reply: FastifyReply, trace: Trace): Promise<void> {
    const credentials = (trace.credentials = await this.admission.authenticate(request));
    trace.audit = this.auditor.begin(request, credentials);
    const caller = new Caller(this.catalog.api.policy.for(credentials));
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
    trace.objectIds = [...params]
      .flatMap(([name, value]) => (name.startsWith(':') && name.endsWith('id') ? value : []))
      .slice(-1);
    const body = await route.handle({
      caller,
      param: (name) => params.get(`:${name}`) ?? '',
      query: new URLSearchParams(search.join('?')),
      body: parseJsonBody(request.body, this.#limits.max_body_depth),
      ifMatch: request.headers['if-match'],
      origin: this.origins.of(request),
      path,
    });
    const created = route.status === 201 ? createdIdsIn(body) : [];
    if (created.length > 0) trace.objectIds = created;
    if (route.status !== 204) reply.type('application/json');
    reply.code(route.status);
    // Nothing can be sent before every object of a list has its answer.
    return body instanceof Readable && this.catalog.api.policy.asksOnReads ? text(body) : body;
  }
}
