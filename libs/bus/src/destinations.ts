import { randomUUID } from 'node:crypto';
import { Destination, type Transaction } from '@deuteron/platform/database';

export interface StoredNotification {
  event_type: string;
  payload: unknown;
  /** The caller, under oslo.context's names and without its token. */
  context: Record<string, unknown>;
  /** Fixed at the commit, so that a consumer can recognise a notification that is delivered twice. */
  message_id: string;
  /** ISO 8601. */
  timestamp: string;
}

export const NOTIFICATIONS = new Destination<StoredNotification>('notifications');

/** Publishes a notification if, and only if, the transaction commits. */
export function announce(
  tx: Transaction,
  context: Record<string, unknown>,
  event_type: string,
  payload: unknown,
): void {
  tx.outbox.add(NOTIFICATIONS, {
    event_type,
    payload,
    context,
    message_id: randomUUID(),
    timestamp: new Date().toISOString(),
  });
}

/** An entry of Nova's os-server-external-events. */
export interface NovaEvent {
  name: 'network-changed' | 'network-vif-plugged' | 'network-vif-unplugged' | 'network-vif-deleted';
  server_uuid: string;
  /** The port's id. */
  tag: string;
  status?: 'completed' | 'failed';
}

export const NOVA = new Destination<NovaEvent>('nova');
