import { Backends } from '@deuteron/core/backends';
import { OLD_ANYONE, readAgentZones, replacing } from '@deuteron/core/resources';
import type { Session } from '@deuteron/platform/database';
import {
  defineResource,
  HandlesResource,
  notFound,
  oneOf,
  queryInMemory,
  text,
  type Query,
  type ResourceHandler,
  type View,
} from '@deuteron/platform/rest';
import { allNamed } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';

export const availabilityZones = defineResource({
  singular: 'availability_zone',
  plural: 'availability_zones',
  path: 'availability_zones',
  extension: 'availability_zone',
  reads: 'list',
  notFound: notFound('AvailabilityZoneNotFound', 'Availability zone'),
  attributes: {
    /** A name is listed once for networks and once for routers, so it cannot mark a page by itself. */
    id: { type: text(), shown: 'never' },
    name: { type: text(), filter: true, sort: true },
    resource: { type: oneOf('network', 'router'), filter: true, sort: true },
    state: { type: oneOf('available', 'unavailable'), filter: true, sort: true },
  },
  rules: { get_availability_zone: replacing(OLD_ANYONE, 'role:reader') },
});

type Zone = View<typeof availabilityZones>;

@HandlesResource()
@Injectable()
export class AvailabilityZones implements ResourceHandler<typeof availabilityZones> {
  readonly definition = availabilityZones;

  constructor(private readonly backends: Backends) {}

  async read(session: Session, query: Query): Promise<Zone[]> {
    const { ofAgents, ofDriver = [] } = await allNamed({
      ofAgents: readAgentZones(session),
      ofDriver: this.backends.zones?.read(session),
    });
    const zones = new Map<string, Zone>();
    for (const zone of [
      ...ofAgents,
      ...ofDriver.map((name) => ({ name, resource: 'router', state: 'available' }) as const),
    ]) {
      const id = `${zone.name}:${zone.resource}`;
      zones.set(id, { ...zone, id });
    }
    return queryInMemory([...zones.values()], query);
  }
}
