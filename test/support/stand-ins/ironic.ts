import { type Answer, type Request, StandIn } from './stand-in.ts';

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Takes network events as Ironic's API does from version 1.54 on, and keeps them. */
export class Ironic extends StandIn {
  readonly events = [];

  protected answer({ method, path, headers, body }: Request): Answer {
    const version = Number(String(headers['x-openstack-ironic-api-version']).split('.')[1]);
    if (method !== 'POST' || !/^(\/v1)?\/events$/.test(path) || !(version >= 54)) return { status: 404 };
    const ids = body.events.flatMap((event) => [event.port_id, event.device_id, event['binding:host_id']]);
    if (!ids.every((id) => id === undefined || UUID.test(id))) return { status: 400 };
    this.events.push(...body.events);
    return { status: 204 };
  }
}
