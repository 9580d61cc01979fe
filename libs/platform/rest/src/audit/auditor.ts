import { randomUUID } from 'node:crypto';
import { Notifier, type NotificationPublisher } from '@deuteron/platform/messaging';
import type { Credentials } from '@deuteron/platform/policy';
import { Config, createLogger, messageOf } from '@deuteron/platform/runtime';
import { Injectable, Optional, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { ApiCatalog } from '../api.js';
import { Origins } from '../http/origin.js';
import { actionOf, mapOfRoutes, readAuditMap, targetTypeOf, type AuditMap } from './audit-map.js';
import { AuditOptions, AuditSwitch } from './options.js';

const log = createLogger('audit');

const GLOBAL_REQUEST_ID = /^req-[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;
const LONGEST_AGENT = 255;

const cadfNow = () => new Date().toISOString().replace('Z', '000+0000');

/** Sends the CADF events that keystonemiddleware's audit filter would. They hold no token, body or query string. */
@Injectable()
export class Auditor implements OnModuleInit, OnApplicationShutdown {
  readonly #enabled: boolean;
  readonly #options: AuditOptions;
  readonly #publisher: NotificationPublisher | undefined;
  readonly #sending = new Set<Promise<void>>();
  #map: AuditMap | undefined;

  constructor(
    private readonly catalog: ApiCatalog,
    private readonly origins: Origins,
    config: Config,
    // A trial has no bus, and logs its events.
    @Optional() notifier?: Notifier,
  ) {
    this.#enabled = config.get(AuditSwitch).audit_requests;
    this.#options = config.get(AuditOptions);
    if (!this.#enabled) return;
    this.#map = readAuditMap(config);
    if (this.#options.use_oslo_messaging) this.#publisher = notifier?.routedBy(AuditOptions);
  }

  async onModuleInit(): Promise<void> {
    if (this.#publisher?.enabled === false)
      log.warn(
        'Audit events go nowhere: set driver in [audit_middleware_notifications] or [oslo_messaging_notifications]',
      );
    await this.#publisher?.onModuleInit();
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all(this.#sending);
    await this.#publisher?.onApplicationShutdown();
  }

  /** Sends a request's event, and returns what sends that of its response. */
  begin(request: FastifyRequest, caller: Credentials): ((status: number) => void) | undefined {
    if (!this.#enabled) return undefined;
    const [path = ''] = request.url.split('?', 1);
    const { ignore_req_list, ignore_path_list } = this.#options;
    if (ignore_req_list.some((method) => method.toUpperCase() === request.method)) return undefined;
    if (ignore_path_list.some((ignored) => [ignored, `/v2.0${ignored}`].includes(path))) return undefined;
    const event = this.#eventOf(request, path, caller);
    this.#send('audit.http.request', event);
    return (status) =>
      this.#send('audit.http.response', {
        ...event,
        outcome: status < 400 ? 'success' : 'failure',
        reason: { reasonType: 'HTTP', reasonCode: String(status) },
        reporterchain: [{ role: 'modifier', reporterTime: cadfNow(), reporter: { id: 'target' } }],
      });
  }

  #eventOf(request: FastifyRequest, path: string, { user_id, user_name, project_id }: Credentials) {
    const map = (this.#map ??= mapOfRoutes(this.catalog.api.routes));
    const { service_name } = this.#options;
    const globalId = request.headers['x-openstack-request-id']?.toString() ?? '';
    return {
      typeURI: 'http://schemas.dmtf.org/cloud/audit/1.0/event',
      eventType: 'activity',
      id: randomUUID(),
      eventTime: cadfNow(),
      action: actionOf(map, request.method, path),
      outcome: 'pending',
      observer: { id: 'target' },
      initiator: {
        typeURI: 'service/security/account/user',
        id: user_id ?? 'unknown',
        name: user_name ?? 'unknown',
        project_id: project_id ?? 'unknown',
        host: {
          address: this.origins.clientOf(request),
          agent: request.headers['user-agent']?.slice(0, LONGEST_AGENT),
        },
        credential: { token: '***', identity_status: 'Confirmed' },
        request_id: request.id,
        ...(GLOBAL_REQUEST_ID.test(globalId) && { global_request_id: globalId }),
      },
      target: {
        typeURI: targetTypeOf(map, path),
        id: service_name,
        name: service_name,
        addresses: [{ name: 'public', url: this.origins.of(request) }],
      },
      requestPath: path,
      tags: [`correlation_id?value=${randomUUID()}`],
    };
  }

  /** No request waits for RabbitMQ. An event that it does not take is logged, so that it is not lost. */
  #send(event_type: string, payload: object): void {
    if (!this.#publisher) {
      log.info({ event_type, payload }, event_type);
      return;
    }
    const sending = this.#publisher
      .publish({ event_type, payload, publisher_id: 'neutron-server', context: { is_admin: true } })
      .catch((error: unknown) => log.warn({ event_type, payload }, `An audit event was not sent: ${messageOf(error)}`))
      .finally(() => this.#sending.delete(sending));
    this.#sending.add(sending);
  }
}
