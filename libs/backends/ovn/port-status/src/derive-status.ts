/** Decides what a port's status should be and what Nova has yet to hear, from state alone. */
import { plugged, turned, unchanged, unplugged, type NextStatus, type StatusFacts } from '@deuteron/core/port-status';
import { DeviceOwner, isBound, PortBlock, ROUTER_INTERFACE_OWNERS } from '@deuteron/model';

/** What SQL says of a port and its active binding. */
export interface PortFacts extends StatusFacts {
  readonly vif_type: string;
  readonly vnic_type: string;
  /** Whether it belongs to OVN's mechanism driver. */
  readonly onOvn: boolean;
  readonly parentHostname: string;
  /** `claimsEarly`: the destination makes the device before the guest moves, so OVN can report it in time. */
  readonly migration?: { readonly host: string; readonly claimsEarly: boolean };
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
  /** A second chassis holds it, or did a moment ago. OVN briefly clears `up` when either of the two lets go. */
  readonly shared: boolean;
  readonly virtual: boolean;
  readonly chassis?: Chassis;
  readonly additional: readonly (Chassis & { readonly flowsInstalled: boolean })[];
  /** Where its router port's traffic leaves OVN. */
  readonly gateway?: Chassis;
}

export interface DerivedStatus extends NextStatus {
  readonly host: string;
  readonly parentHostname: string;
  /** Waiting for something that may come without a signal, so the port needs another look. */
  readonly unsettled: boolean;
}

export function deriveStatus(port: PortFacts, seen: Observation): DerivedStatus {
  const { host, parentHostname } = port;
  const same = { ...unchanged(port), host, parentHostname, unsettled: false };
  if (port.device_owner === DeviceOwner.routerGateway) {
    return { ...same, ...turned(port, seen.gateway !== undefined), host: seen.gateway?.hostname ?? host };
  }
  if (ROUTER_INTERFACE_OWNERS.includes(port.device_owner)) return { ...same, ...turned(port, seen.up) };
  if (!isBound(port.vif_type)) {
    // Before 2026.2, Neutron stored the host of a virtual port's parent as the port's own.
    const ownHost = seen.virtual && port.vif_type === 'unbound' ? '' : host;
    return {
      ...same,
      ...unplugged(port),
      host: ownHost,
      parentHostname: (seen.virtual && seen.chassis?.hostname) || '',
    };
  }
  // Such as an SR-IOV port, whose agent reports on it.
  if (!port.onOvn) return same;

  const wiring = wiringOf(port, seen);
  if (wiring === 'absent') return { ...same, ...unplugged(port) };
  const blocked = port.blocks.some((block) => block !== PortBlock.wiring);
  if (wiring === 'in flux' || (blocked && port.status !== 'ACTIVE')) return { ...same, unsettled: true };
  // A rebuild unplugs the port and plugs it again at once, and waits for the event.
  const again = seen.wasDown && !seen.shared;
  return { ...same, ...plugged(port, { destination: readyDestination(port, seen), again }) };
}

function wiringOf(port: PortFacts, seen: Observation): 'done' | 'in flux' | 'absent' {
  if (!port.admin_state_up) return 'absent';
  if (seen.up && seen.chassis && isBoundTo(port, seen.chassis)) return 'done';
  // While a port moves between two chassis, either may hold it, and the guest has not lost its link.
  const holders = seen.chassis ? [seen.chassis, ...seen.additional] : seen.additional;
  const { migration, lastEvent } = port;
  const moving = seen.shared || (lastEvent !== undefined && lastEvent.host !== port.host);
  const expected = (chassis: Chassis) => isBoundTo(port, chassis) || (migration && isHost(chassis, migration.host));
  if (moving && holders.some(expected)) return 'in flux';
  // Northbound and Southbound are read apart, and one of them is behind.
  return seen.up && !seen.chassis ? 'in flux' : 'absent';
}

/** A subport has no host of its own, and a port on a DPU is claimed by a chassis other than its host. */
function isBoundTo(port: PortFacts, chassis: Chassis): boolean {
  return port.host === '' || port.vnic_type === 'remote-managed' || isHost(chassis, port.host);
}

function isHost({ name, hostname }: Chassis, host: string): boolean {
  return name === host || hostname.toLowerCase() === host.toLowerCase();
}

/** Nova holds a live migration back until it hears that the port is plugged on the destination. */
function readyDestination({ migration, host, lastEvent }: PortFacts, seen: Observation): string | null {
  if (!migration || migration.host === host) return null;
  const claim = seen.additional.find((chassis) => isHost(chassis, migration.host));
  const ready =
    !migration.claimsEarly || claim?.flowsInstalled === true || (claim && lastEvent?.destination === migration.host);
  return ready ? migration.host : null;
}
