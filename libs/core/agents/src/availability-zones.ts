import { OLD_ANYONE, replacing } from '@deuteron/core/resources';
import { readGatewayZones } from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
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

/** A zone is available while one of its agents is enabled. */
const ZONES_OF_AGENTS = sql`
  SELECT availability_zone AS name, IF(agent_type = 'DHCP agent', 'network', 'router') AS resource,
    IF(MAX(admin_state_up), 'available', 'unavailable') AS state
  FROM agents WHERE agent_type IN ('DHCP agent', 'L3 agent') AND availability_zone <> ''
  GROUP BY availability_zone, agent_type`;

@HandlesResource()
@Injectable()
export class AvailabilityZones implements ResourceHandler<typeof availabilityZones> {
  readonly definition = availabilityZones;

  async read(session: Session, query: Query): Promise<Zone[]> {
    const [ofAgents, ofGateways] = await Promise.all([session.rows<Zone>(ZONES_OF_AGENTS), readGatewayZones(session)]);
    const zones = new Map<string, Zone>();
    for (const zone of [
      ...ofAgents,
      ...ofGateways.map((name): Zone => ({ name, resource: 'router', state: 'available' })),
    ]) {
      const id = `${zone.name}:${zone.resource}`;
      zones.set(id, { ...zone, id });
    }
    return queryInMemory([...zones.values()], query);
  }
}
