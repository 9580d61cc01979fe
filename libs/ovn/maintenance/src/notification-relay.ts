import { NOTIFICATIONS, type StoredNotification } from '@deuteron/bus';
import { Database, OutboxRelay, type OutboxEntry } from '@deuteron/platform/database';
import { Notifier } from '@deuteron/platform/messaging';
import { withRequestId } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { Histogram } from 'prom-client';

const delay = new Histogram({
  name: 'deuteron_notification_delay_seconds',
  help: 'Time that notifications spent in the outbox.',
  buckets: [0.005, 0.025, 0.1, 0.5, 2, 10, 60, 600],
});

/** Publishes the notifications that transactions committed, in order and at least once. */
@Injectable()
export class NotificationRelay extends OutboxRelay<StoredNotification> {
  constructor(db: Database, notifier: Notifier) {
    super(db, NOTIFICATIONS, async (entries) => {
      await Promise.all(entries.map((entry) => publish(notifier, entry)));
    });
  }
}

async function publish(
  notifier: Notifier,
  { items, requestId, ageMs }: OutboxEntry<StoredNotification>,
): Promise<void> {
  await withRequestId(requestId ?? undefined, () =>
    Promise.all(items.map((item) => notifier.publish({ ...item, timestamp: new Date(item.timestamp) }))),
  );
  delay.observe(ageMs / 1000);
}
