import { NOTIFICATIONS, type StoredNotification } from '@deuteron/bus';
import { Database, Relay, type Pending } from '@deuteron/platform/database';
import { Notifier } from '@deuteron/platform/messaging';
import { currentTerm, withRequestId } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';

type Fields = Readonly<Record<string, unknown>>;

/** The objects in a payload, which has one or a list of them under their name. */
function objectsIn({ payload }: StoredNotification): Fields[] {
  return Object.values(Object(payload) as Fields)
    .flat()
    .filter((value): value is Fields => typeof value === 'object' && value !== null);
}

function referencesIn(fields: Fields): string[] {
  return Object.entries(fields).flatMap(([name, value]) =>
    name.endsWith('_id') && typeof value === 'string' ? value : [],
  );
}

/** The ids of the objects that it is about, or else its kind of resource. */
function keysOf(notification: StoredNotification): [string, ...string[]] {
  const [first = notification.event_type.replace(/\..*/, ''), ...others] = new Set([
    ...objectsIn(notification).flatMap(({ id }) => (typeof id === 'string' ? id : [])),
    ...referencesIn(Object(notification.payload) as Fields),
  ]);
  return [first, ...others];
}

/** Publishes the notifications that transactions committed, at least once, and in order for each object. */
@Injectable()
export class NotificationRelay extends Relay<StoredNotification> {
  constructor(db: Database, notifier: Notifier) {
    super(db, NOTIFICATIONS, {
      keysOf,
      // A port is not announced before its network.
      parentsOf: (notification) => [...new Set(objectsIn(notification).flatMap(referencesIn))],
      projectOf: ({ context: { project_id } }) => (typeof project_id === 'string' ? project_id : ''),
      describe: (notification) => `${notification.event_type} of ${keysOf(notification).join(', ')}`,
      concurrency: 1,
      keysPerCall: 200,
      itemsPerKey: 200,
      deliver: async (pending) => {
        currentTerm()?.assertActive();
        await Promise.all(pending.map((each) => publish(notifier, each)));
      },
    });
  }
}

function publish(notifier: Notifier, { item, requestId }: Pending<StoredNotification>): Promise<void> {
  return withRequestId(requestId, () => notifier.publish({ ...item, timestamp: new Date(item.timestamp) }));
}
