import { NOTIFICATIONS, type StoredNotification } from '@deuteron/bus';
import { Database, OutboxRelay, type OutboxEntry } from '@deuteron/platform/database';
import { Notifier } from '@deuteron/platform/messaging';
import { currentTerm, withRequestId } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';

/** Publishes the notifications that transactions committed, in order and at least once. */
@Injectable()
export class NotificationRelay extends OutboxRelay<StoredNotification> {
  constructor(db: Database, notifier: Notifier) {
    super(db, NOTIFICATIONS, async (entries) => {
      currentTerm()?.assertActive();
      await Promise.all(entries.map((entry) => publish(notifier, entry)));
    });
  }
}

async function publish(notifier: Notifier, { items, requestId }: OutboxEntry<StoredNotification>): Promise<void> {
  await withRequestId(requestId ?? undefined, () =>
    Promise.all(items.map((item) => notifier.publish({ ...item, timestamp: new Date(item.timestamp) }))),
  );
}
