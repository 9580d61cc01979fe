import { Destination, type Transaction } from '@deuteron/platform/database';
import { BoolOption, Section } from '@deuteron/platform/runtime';

@Section('ironic')
export class IronicOptions {
  @BoolOption('Tell Ironic when a bare-metal port turns ACTIVE or DOWN, or is deleted.')
  enable_notifications = false;
}

const EVENTS = { ACTIVE: 'network.bind_port', DOWN: 'network.unbind_port', DELETED: 'network.delete_port' } as const;

/** An entry of Ironic's `/v1/events`. */
export interface IronicEvent {
  event: (typeof EVENTS)[keyof typeof EVENTS];
  port_id: string;
  mac_address: string;
  status: keyof typeof EVENTS;
  device_id?: string;
  'binding:host_id'?: string;
  'binding:vnic_type': string;
}

export const IRONIC = new Destination<IronicEvent>('ironic');

type EventPort = Readonly<Record<'id' | 'mac_address' | 'device_id' | 'host' | 'vnic_type', string>>;

/** Tells Ironic, after the commit, of a bare-metal port's new status. */
export function tellIronic(tx: Transaction, port: EventPort, status: IronicEvent['status']): void {
  if (port.vnic_type !== 'baremetal') return;
  tx.outbox.add(IRONIC, {
    event: EVENTS[status],
    port_id: port.id,
    mac_address: port.mac_address,
    status,
    // Ironic refuses an empty id.
    device_id: port.device_id || undefined,
    'binding:host_id': port.host || undefined,
    'binding:vnic_type': port.vnic_type,
  });
}
