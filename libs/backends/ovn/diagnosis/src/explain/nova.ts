import { NOVA, type NovaEvent } from '@deuteron/bus';
import { whyNovaIsNotTold } from '@deuteron/integrations/nova';
import { NovaPlugRow, type PortRow } from '@deuteron/model';
import { isUuid } from '@deuteron/platform/ovsdb';
import { fault, ok, type Finding } from '../chain.js';
import { duration, listed } from '../words.js';
import { waitingFor, workerOf, type Look } from './common.js';

async function undelivered(look: Look, events: readonly NovaEvent[], age: number): Promise<Finding> {
  const waited = `${listed([...new Set(events.map(({ name }) => name))])} has waited ${duration(age)}`;
  const relay = await workerOf(look, 'port-status');
  if ('state' in relay) return { ...relay, detail: `${waited}, and ${relay.detail}` };
  const trouble = relay.troubles[`relay ${NOVA.name}`] ?? 'Nova has not answered yet';
  const remedy = `See that nova-api runs, and that ${relay.host} reaches it with the settings in [nova]. Events are then sent again.`;
  return fault('nova_unreachable', `${waited}: ${trouble}`, remedy);
}

/** For a port that is ACTIVE. */
export async function checkNova(look: Look, port: PortRow): Promise<Finding | undefined> {
  if (!port.device_owner.startsWith('compute:') || !isUuid(port.device_id)) return undefined;
  const obstacle = await whyNovaIsNotTold(look.cloud.config);
  if (obstacle === 'option') return ok('is not told, as notify_nova_on_port_status_changes is off');
  if (obstacle === 'credentials') {
    const remedy = 'Give [nova] an auth_type and an account, or set notify_nova_on_port_status_changes = false.';
    return fault('nova_not_told', '[nova] has no credentials, so a boot waits for an event that is never sent', remedy);
  }
  const { items, age } = await waitingFor(look, NOVA, [port.id]);
  if (items.length > 0) return undelivered(look, items, age);
  const told = await look.session.findOne(NovaPlugRow, { port_id: port.id });
  if (!told) return ok('no event waits; the port was ACTIVE before there was a record');
  const migrating = told.destination ? `, and on ${told.destination}` : '';
  return ok(`was sent network-vif-plugged for server ${told.server_uuid} on ${told.host}${migrating}`);
}
