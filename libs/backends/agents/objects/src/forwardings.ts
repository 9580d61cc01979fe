import { AgentNotifier, type Changes } from '@deuteron/backends/agents/ml2';
import { Listing } from '@deuteron/core/resources';
import { PortForwardingRow, type RoutedForwarding } from '@deuteron/model';
import { Database } from '@deuteron/platform/database';
import { RpcClient } from '@deuteron/platform/messaging';
import { EVERYTHING } from '@deuteron/platform/rest';
import { Injectable } from '@nestjs/common';
import { columns, idOf, push, standardFields, versioned, type ObjectType } from './versioned.js';

const listing = new Listing({
  entity: PortForwardingRow,
  select: (all) =>
    all
      .innerJoin('floatingips as floating', 'floating.id', 't.floatingip_id')
      .select(['floating.floating_ip_address', 'floating.router_id']),
});

function portsOn(side: 'external' | 'internal', row: RoutedForwarding): object {
  const [start, end] = [row[`${side}_port_start`], row[`${side}_port_end`]];
  return { [`${side}_port`]: start === end ? start : null, [`${side}_port_range`]: `${start}:${end}` };
}

function fieldsOf(row: RoutedForwarding): object {
  return {
    ...columns(row, 'id', 'floatingip_id', 'floating_ip_address', 'router_id', 'protocol', 'internal_ip_address'),
    internal_port_id: row.internal_neutron_port_id,
    ...portsOn('external', row),
    ...portsOn('internal', row),
  };
}

export const PORT_FORWARDING: ObjectType = {
  name: 'PortForwarding',
  version: '1.3',
  filters: ['id', 'floatingip_id'],
  async read(session, filters) {
    const rows = await listing.rows(session, { viewer: EVERYTHING, filters });
    // The agent compares descriptions, and fails on an object that has none.
    return rows.map((row) => versioned(PORT_FORWARDING, { description: '', ...fieldsOf(row), ...standardFields(row) }));
  },
};

@Injectable()
export class ForwardingPushes extends AgentNotifier {
  constructor(
    private readonly db: Database,
    private readonly rpc: RpcClient,
  ) {
    super();
  }

  async notify(changes: Changes): Promise<void> {
    const events = changes.events('forwarding_created', 'forwarding_updated', 'forwarding_deleted');
    if (events.length === 0) return;
    const id = events.map(({ about }) => about);
    const objects = await this.db.snapshot((session) => PORT_FORWARDING.read(session, { id }));
    const present = new Map(objects.map((object) => [idOf(object), object]));
    for (const event of events) {
      const object = present.get(event.about);
      if (event.event !== 'forwarding_deleted') {
        if (object) await push(this.rpc, event.event === 'forwarding_created' ? 'created' : 'updated', [object]);
      } else if (object?.['versioned_object.data'].router_id !== event.forwarding.router_id) {
        await push(this.rpc, 'deleted', [versioned(PORT_FORWARDING, fieldsOf(event.forwarding))]);
      }
    }
  }
}
