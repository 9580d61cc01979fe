/** Decides what a port's status should be and what Nova has yet to hear, from state alone. */
import type { NovaEvent } from '@deuteron/bus';
import { DeviceOwner, isBound, isBoundByOvn, ROUTER_INTERFACE_OWNERS } from '@deuteron/model';
import { isUuid } from '@deuteron/platform/ovsdb';

/** What Nova was last told: that the port is plugged on `host` and, during a live migration, on `destination` too. */
export interface Plug {
  readonly server_uuid: string;
  readonly host: string;
  readonly destination: string | null;
}

/** What SQL says of a port and its active binding. */
export interface PortFacts {
  readonly id: string;
  readonly status: string;
  readonly adminStateUp: boolean;
  readonly deviceId: string;
  readonly deviceOwner: string;
  readonly host: string;
  readonly vifType: string;
  readonly vnicType: string;
  readonly parentHostname: string;
  /** `claimsEarly`: the destination makes the device before the guest moves, so OVN can report it in time. */
  readonly migration?: { readonly host: string; readonly claimsEarly: boolean };
  /** Something other than OVN has yet to finish provisioning the port. */
  readonly blocked: boolean;
  readonly told?: Plug;
}

export interface Chassis {
  readonly name: string;
  readonly hostname: string;
}

/** What OVN says of a port. */
export interface Observation {
  /** Up and enabled. */
  readonly up: boolean;
  /** It has been down since it was last compared, however briefly. */
  readonly wasDown: boolean;
  /** A second chassis holds it, or did a moment ago. OVN lets `up` blink when either of the two lets go. */
  readonly shared: boolean;
  readonly virtual: boolean;
  readonly chassis?: Chassis;
  readonly additional: readonly (Chassis & { readonly flowsInstalled: boolean })[];
  /** Where its router port's traffic leaves OVN. */
  readonly gateway?: Chassis;
}

export interface Verdict {
  readonly status: string;
  readonly host: string;
  readonly parentHostname: string;
  readonly told?: Plug;
  readonly event?: NovaEvent;
  /** Waiting for something that may come without a signal, so the port needs another look. */
  readonly unsettled: boolean;
}

export function judge(port: PortFacts, seen: Observation): Verdict {
  const { status, host, parentHostname, told } = port;
  const unchanged = { status, host, parentHostname, told, unsettled: false };
  if (port.deviceOwner === DeviceOwner.routerGateway) {
    return { ...unchanged, status: statusIf(port, seen.gateway !== undefined), host: seen.gateway?.hostname ?? host };
  }
  if (ROUTER_INTERFACE_OWNERS.includes(port.deviceOwner)) return { ...unchanged, status: statusIf(port, seen.up) };
  if (!isBound(port.vifType)) {
    return { ...unchanged, ...unplugged(port), parentHostname: (seen.virtual && seen.chassis?.hostname) || '' };
  }
  // Such as an SR-IOV port, whose agent reports on it.
  if (!isBoundByOvn(port.vifType)) return unchanged;

  const wiring = wiringOf(port, seen);
  if (wiring === 'absent') return { ...unchanged, ...unplugged(port) };
  if (wiring === 'in flux' || (port.blocked && status !== 'ACTIVE')) return { ...unchanged, unsettled: true };
  return { ...unchanged, ...plugged(port, seen) };
}

/** A status that is neither, such as a floating IP's port's `N/A`, is not OVN's to lower. */
function statusIf(port: PortFacts, active: boolean): string {
  if (active) return 'ACTIVE';
  return port.status === 'ACTIVE' ? 'DOWN' : port.status;
}

function wiringOf(port: PortFacts, seen: Observation): 'done' | 'in flux' | 'absent' {
  if (!port.adminStateUp) return 'absent';
  if (seen.up && seen.chassis && isBoundTo(port, seen.chassis)) return 'done';
  // While two chassis trade a port, either may hold it, and the guest has not lost its link.
  const holders = seen.chassis ? [seen.chassis, ...seen.additional] : seen.additional;
  const { migration, told } = port;
  const moving = seen.shared || (told !== undefined && told.host !== port.host);
  const expected = (chassis: Chassis) => isBoundTo(port, chassis) || (migration && isHost(chassis, migration.host));
  if (moving && holders.some(expected)) return 'in flux';
  // Northbound and Southbound are read apart, and one of them is behind.
  return seen.up && !seen.chassis ? 'in flux' : 'absent';
}

/** A subport has no host of its own, and a port on a DPU is claimed by a chassis other than its host. */
function isBoundTo(port: PortFacts, chassis: Chassis): boolean {
  return port.host === '' || port.vnicType === 'remote-managed' || isHost(chassis, port.host);
}

function isHost({ name, hostname }: Chassis, host: string): boolean {
  return name === host || hostname.toLowerCase() === host.toLowerCase();
}

function unplugged(port: PortFacts): Partial<Verdict> {
  const told = port.told ?? presumedTold(port);
  const event = told && eventFor(port, 'network-vif-unplugged', told);
  return { status: statusIf(port, false), told: undefined, event };
}

function plugged(port: PortFacts, seen: Observation): Partial<Verdict> {
  if (!belongsToServer(port)) return { status: 'ACTIVE', told: undefined };
  const now = { server_uuid: port.deviceId, host: port.host, destination: readyDestination(port, seen) };
  const before = port.told ?? presumedTold(port);
  const isNews =
    before?.server_uuid !== now.server_uuid ||
    before.host !== now.host ||
    (now.destination !== null && now.destination !== before.destination) ||
    // A rebuild unplugs and plugs again in one breath, and waits for the event.
    (seen.wasDown && !seen.shared);
  return { status: 'ACTIVE', told: now, event: isNews ? eventFor(port, 'network-vif-plugged', now) : undefined };
}

/** Nova holds a live migration back until it hears that the port is plugged on the destination. */
function readyDestination({ migration, host, told }: PortFacts, seen: Observation): string | null {
  if (!migration || migration.host === host) return null;
  const claim = seen.additional.find((chassis) => isHost(chassis, migration.host));
  const ready =
    !migration.claimsEarly || claim?.flowsInstalled === true || (claim && told?.destination === migration.host);
  return ready ? migration.host : null;
}

/** A port that is ACTIVE with no record was reported by Neutron, so taking a cloud over tells Nova nothing twice. */
function presumedTold(port: PortFacts): Plug | undefined {
  if (port.status !== 'ACTIVE' || !belongsToServer(port)) return undefined;
  return { server_uuid: port.deviceId, host: port.host, destination: null };
}

function belongsToServer({ deviceOwner, deviceId }: PortFacts): boolean {
  return deviceOwner.startsWith('compute:') && isUuid(deviceId);
}

function eventFor(port: PortFacts, name: NovaEvent['name'], { server_uuid }: Plug): NovaEvent {
  return { name, server_uuid, tag: port.id, status: 'completed' };
}
