/** What it means for a port's status, its provisioning blocks and Nova that a backend finds it plugged or unplugged. */
import type { NovaEvent } from '@deuteron/bus';
import { belongsToServer, PortBlock } from '@deuteron/model';
import type { LastNovaEvent, StatusFacts } from './port-state.js';

/** What is to be stored for a port, and the event that goes with it. */
export interface NextStatus extends Pick<StatusFacts, 'status' | 'blocks' | 'lastEvent'> {
  readonly event?: NovaEvent;
}

export function unchanged({ status, blocks, lastEvent }: StatusFacts): NextStatus {
  return { status, blocks, lastEvent };
}

/** For a port that Nova has no interest in. A status such as a floating IP's port's `N/A` is not lowered. */
export function turned(port: StatusFacts, active: boolean): NextStatus {
  const others = port.blocks.filter((block) => block !== PortBlock.wiring);
  if (active) return { ...unchanged(port), status: 'ACTIVE', blocks: others };
  if (port.status !== 'ACTIVE') return unchanged(port);
  return { ...unchanged(port), status: 'DOWN', blocks: [...others, PortBlock.wiring] };
}

export function unplugged(port: StatusFacts): NextStatus {
  const before = lastEventOf(port);
  const event = before && eventFor(port, 'network-vif-unplugged', before);
  return { ...turned(port, false), lastEvent: undefined, event };
}

export interface Plugging {
  /** The host that the port is migrating to, once it is plugged there as well. */
  readonly destination: string | null;
  /** It was unplugged since the last event, however briefly, so Nova waits for another. */
  readonly again: boolean;
}

export function plugged(port: StatusFacts, { destination, again }: Plugging): NextStatus {
  if (!belongsToServer(port)) return { ...turned(port, true), lastEvent: undefined };
  const now = { server_uuid: port.device_id, host: port.host, destination };
  const before = lastEventOf(port);
  const differs =
    before?.server_uuid !== now.server_uuid ||
    before.host !== now.host ||
    (destination !== null && destination !== before.destination);
  const event = differs || again ? eventFor(port, 'network-vif-plugged', now) : undefined;
  return { ...turned(port, true), lastEvent: now, event };
}

/** A migration waits for this event, and the status stays that of the source. */
export function pluggedOnDestination(port: StatusFacts, destination: string): NextStatus {
  if (!belongsToServer(port)) return unchanged(port);
  const now = { server_uuid: port.device_id, host: port.host, destination };
  return { ...unchanged(port), lastEvent: now, event: eventFor(port, 'network-vif-plugged', now) };
}

/** A port that is ACTIVE with no record was reported by Neutron, so taking a cloud over tells Nova nothing twice. */
function lastEventOf(port: StatusFacts): LastNovaEvent | undefined {
  if (port.lastEvent) return port.lastEvent;
  if (port.status !== 'ACTIVE' || !belongsToServer(port)) return undefined;
  return { server_uuid: port.device_id, host: port.host, destination: null };
}

function eventFor({ id }: StatusFacts, name: NovaEvent['name'], { server_uuid }: LastNovaEvent): NovaEvent {
  return { name, server_uuid, tag: id, status: 'completed' };
}
