import type { Credentials } from '@deuteron/platform/policy';
import { createLogger } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { isObject, isString } from 'class-validator';
import type { FastifyRequest } from 'fastify';
import { Origins } from './origin.js';

const log = createLogger('api');

/** What is learned of a request on the way. */
export interface Outcome {
  credentials?: Credentials;
  /** The object that the path names, or those that the request created. */
  objectIds?: readonly string[];
  errorType?: string;
  ms?: number;
}

/** The ids in a create's reply, which wraps one object or a list. */
export function createdIdsIn(body: unknown): string[] {
  const created: unknown[] = isObject(body) ? Object.values(body).flat() : [];
  return created.flatMap((each) => (isObject<{ id?: unknown }>(each) && isString(each.id) ? each.id : []));
}

@Injectable()
export class AccessLog {
  constructor(private readonly origins: Origins) {}

  /** Call it as the request arrives, since a socket that has closed no longer knows its peer. */
  begin(request: FastifyRequest): (status: number, outcome: Outcome) => void {
    const [client, peer] = [this.origins.clientOf(request), request.ip];
    return (status, { credentials, objectIds = [], errorType, ms }) =>
      log.info(
        {
          method: request.method,
          // A query string may hold a secret, as a filter on a VPN key does.
          path: request.url.split('?', 1)[0],
          status,
          error_type: errorType,
          ms: ms && Math.round(ms * 10) / 10,
          client,
          proxy: peer === client ? undefined : peer,
          user_id: credentials?.user_id,
          project_id: credentials?.project_id,
          object_id: objectIds.length > 0 ? objectIds.join() : undefined,
          global_request_id: request.headers['x-openstack-request-id'],
        },
        'Answered',
      );
  }
}
