import { defineTopic } from '@deuteron/platform/messaging';

/** An agent handles the notification with the lowest `priority` first. */
interface Notification<Payload> {
  payload: Payload & { priority: number };
}

/** Where the server reaches Neutron's DHCP agent, with its host as the `server`. */
export const DHCP_AGENT = defineTopic<{
  agent_updated(args: { payload: { admin_state_up: boolean } }): void;
  network_create_end(args: Notification<{ network: { id: string } }>): void;
  network_update_end(args: Notification<{ network: { id: string; admin_state_up: boolean | null } }>): void;
  network_delete_end(args: Notification<{ network_id: string }>): void;
  subnet_update_end(args: Notification<{ subnet: { network_id: string } }>): void;
  /** The port is sent whole, as the API shows it. */
  port_update_end(args: Notification<{ port: { id: string; network_id: string } }>): void;
  /** An agent cannot queue it without `fixed_ips`. They only order casts of different priorities, so the list may be empty. */
  port_delete_end(args: Notification<{ port_id: string; network_id: string; fixed_ips: [] }>): void;
}>({ topic: 'dhcp_agent', version: '1.0' });
