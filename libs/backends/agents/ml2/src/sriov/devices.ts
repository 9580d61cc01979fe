import { storedObject, type Port } from '@deuteron/core/ports';
import type { PortBindingRow, SegmentRow } from '@deuteron/model';
import { sql, type Session } from '@deuteron/platform/database';
import { isUUID } from 'class-validator';
import { sameHost, SRIOV_VIFS } from '../provisioning.js';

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
  const bindings = await session.rows<PortBindingRow>(sql`
    SELECT binding.* FROM ports JOIN ml2_port_bindings binding ON binding.port_id = ports.id
    WHERE ${isUUID(name, 'loose') ? sql`ports.id` : sql`mac_address`} = ${name} AND vif_type IN (${SRIOV_VIFS})`);
  const inSlot = bindings.filter(({ profile }) => !slot || storedObject(profile).pci_slot === slot);
  return inSlot.find((binding) => sameHost(binding.host, host)) ?? inSlot[0];
}

export async function detailsOf(session: Session, port: Port, { host }: PortBindingRow): Promise<object | undefined> {
  const segment = await session.row<SegmentRow & { mtu: number }>(sql`
    SELECT network_type, segmentation_id, physical_network, mtu FROM ml2_port_binding_levels
      JOIN networksegments segment ON segment.id = segment_id JOIN networks ON networks.id = segment.network_id
    WHERE port_id = ${port.id} AND host = ${host}`);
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
