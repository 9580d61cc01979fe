import { SRIOV_VIFS } from '@deuteron/backends/agents/drivers';
import { storedObject, type Port } from '@deuteron/core/ports';
import { selectFrom, type PortBindingRow } from '@deuteron/model';
import type { Session } from '@deuteron/platform/database';
import { isUUID } from 'class-validator';
import { sameHost } from '../provisioning.js';

/** A MAC address with a PCI slot, or else a MAC address or a port's id alone. */
export type Device = string | [name: string, pciSlot: string | null];

export function isDevice(value: unknown): value is Device {
  return typeof (Array.isArray(value) ? value[0] : value) === 'string';
}

export function nameOf(device: Device): string {
  return typeof device === 'string' ? device : device[0];
}

/** A MAC address is unique only within its network, so the slot and the host decide among the ports that have it. */
export async function bindingOf(session: Session, device: Device, host: string): Promise<PortBindingRow | undefined> {
  const [name, slot] = typeof device === 'string' ? [device] : device;
  const bindings = await session.rows(
    selectFrom('ports')
      .innerJoin('ml2_port_bindings as binding', 'binding.port_id', 'ports.id')
      .selectAll('binding')
      .where(isUUID(name, 'loose') ? 'ports.id' : 'ports.mac_address', '=', name)
      .where('binding.vif_type', 'in', SRIOV_VIFS),
  );
  const inSlot = bindings.filter(({ profile }) => !slot || storedObject(profile).pci_slot === slot);
  return inSlot.find((binding) => sameHost(binding.host, host)) ?? inSlot[0];
}

/** An Open vSwitch agent names a port by its id, which takes no query. */
export async function portIdOf(session: Session, device: Device, host: string): Promise<string | undefined> {
  if (typeof device === 'string' && isUUID(device, 'loose')) return device.toLowerCase();
  return (await bindingOf(session, device, host))?.port_id;
}

export async function detailsOf(session: Session, port: Port, { host }: PortBindingRow): Promise<object | undefined> {
  const segment = await session.row(
    selectFrom('ml2_port_binding_levels as level')
      .innerJoin('networksegments as segment', 'segment.id', 'level.segment_id')
      .innerJoin('networks', 'networks.id', 'segment.network_id')
      .select(['network_type', 'segmentation_id', 'physical_network', 'mtu'])
      .where('level.port_id', '=', port.id)
      .where('level.host', '=', host),
  );
  const { network_id, mac_address, admin_state_up, fixed_ips, device_owner } = port;
  return (
    segment && {
      ...segment,
      port_id: port.id,
      network_id,
      mac_address,
      admin_state_up,
      fixed_ips,
      device_owner,
      profile: port['binding:profile'],
      allowed_address_pairs: port.allowed_address_pairs,
      port_security_enabled: port.port_security_enabled,
      qos_policy_id: port.qos_policy_id ?? null,
      qos_network_policy_id: port.qos_network_policy_id ?? null,
      propagate_uplink_status: port.propagate_uplink_status,
    }
  );
}
