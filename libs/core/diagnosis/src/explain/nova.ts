import { NOVA, type NovaEvent } from '@deuteron/bus';
import { belongsToServer, NovaPlugRow, type PortRow } from '@deuteron/model';
import { listSetAside } from '@deuteron/platform/database';
import type { Context } from '../backend-diagnosis.js';
import { fault, ok, type Finding } from '../chain.js';
import { activeProcessOf, waitingFor } from '../services.js';
import { duration, listed } from '../words.js';

/** The setting that keeps Nova from hearing that ports are plugged. */
export type NovaObstacle = 'option' | 'credentials' | undefined;

async function undelivered(context: Context, events: readonly NovaEvent[], age: number): Promise<Finding> {
  const waited = `${listed([...new Set(events.map(({ name }) => name))])} has waited ${duration(age)}`;
  const relay = await activeProcessOf(context.session, 'port-status');
  if ('state' in relay) return { ...relay, detail: `${waited}, and ${relay.detail}` };
  const trouble = relay.troubles[`relay ${NOVA.name}`] ?? 'Nova has not answered yet';
  const remedy = `See that nova-api runs, and that ${relay.host} reaches it with the settings in [nova]. Events are then sent again.`;
  return fault('nova_unreachable', `${waited}: ${trouble}`, remedy);
}

export async function checkNova(context: Context, port: PortRow, obstacle: NovaObstacle): Promise<Finding | undefined> {
  if (port.status !== 'ACTIVE' || !belongsToServer(port)) return undefined;
  if (obstacle === 'option') return ok('is not told, as notify_nova_on_port_status_changes is off');
  if (obstacle === 'credentials') {
    const remedy = 'Give [nova] an auth_type and an account, or set notify_nova_on_port_status_changes = false.';
    return fault('nova_not_told', '[nova] has no credentials, so a boot waits for an event that is never sent', remedy);
  }
  const { items, age } = await waitingFor(context.session, NOVA, [port.id]);
  if (items.length > 0) return undelivered(context, items, age);
  // `explain` ends with what is set aside.
  if ((await listSetAside(context.session, { destination: NOVA.name, about: [port.id] })).length > 0) return undefined;
  const lastEvent = await context.session.findOne(NovaPlugRow, { port_id: port.id });
  if (!lastEvent) return ok('no event waits; the port was ACTIVE before there was a record');
  const migrating = lastEvent.destination ? `, and on ${lastEvent.destination}` : '';
  return ok(`was sent network-vif-plugged for server ${lastEvent.server_uuid} on ${lastEvent.host}${migrating}`);
}
