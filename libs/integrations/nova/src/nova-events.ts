import type { NovaEvent } from '@deuteron/bus';
import { ServiceFailed, type ServiceSession } from '@deuteron/platform/identity';
import { createLogger, Unavailable } from '@deuteron/platform/runtime';
import { Counter } from 'prom-client';

const log = createLogger('nova');
const sent = new Counter({
  name: 'deuteron_nova_events_total',
  help: 'Events handed to Nova, by what it made of them.',
  labelNames: ['event', 'outcome'],
});

/** Well inside the 112 KiB that Nova accepts in a request by default. */
const EVENTS_PER_REQUEST = 200;

/** No retry changes any of these: Nova hands an event only to a server that is waiting for it, on its host. */
const OUTCOMES: Partial<Record<number, string>> = {
  200: 'accepted',
  404: 'unknown_server',
  422: 'server_without_host',
};

// An alert sees a rise only in a series that was there before it.
for (const outcome of [...Object.values(OUTCOMES), 'refused']) sent.inc({ event: 'network-vif-plugged', outcome }, 0);

type Nova = Pick<ServiceSession, 'request'>;

/** Resolves once Nova has answered for every event. Rejects when they must all be offered again. */
export async function sendEvents(nova: Nova, events: readonly NovaEvent[]): Promise<void> {
  for (let start = 0; start < events.length; start += EVENTS_PER_REQUEST) {
    const batch = events.slice(start, start + EVENTS_PER_REQUEST);
    if (!(await post(nova, batch))) await sendByServer(nova, batch);
  }
}

/**
 * One server can make Nova fail a whole request, and would hold up every boot behind it. Its events are given up only
 * when they fail again after Nova has taken another server's, which shows that Nova itself is well.
 */
async function sendByServer(nova: Nova, batch: readonly NovaEvent[]): Promise<void> {
  const groups = [...Map.groupBy(batch, (event) => event.server_uuid).values()];
  const failed = [];
  for (const events of groups) if (groups.length === 1 || !(await post(nova, events))) failed.push(events);
  if (failed.length === groups.length) throw new Unavailable('Nova', 'it fails on the events that wait');
  for (const events of failed) {
    if (!(await post(nova, events))) for (const event of events) note(event, 500);
  }
}

/** False if Nova failed in a way that these very events may have caused. */
async function post(nova: Nova, events: readonly NovaEvent[]): Promise<boolean> {
  const reply = await nova
    .request('POST', '/os-server-external-events', { body: { events } })
    .catch((error: unknown) => {
      if (error instanceof ServiceFailed) return undefined;
      throw error;
    });
  if (!reply) return false;
  const { status, body } = reply;
  const { events: results, badRequest } = Object(body) as { events?: unknown; badRequest?: unknown };
  if (status === 400 && badRequest) {
    if (new Set(events.map((event) => event.server_uuid)).size > 1) return false;
    for (const event of events) note(event, status);
    return true;
  }
  if (status === 403)
    throw new Unavailable('Nova', 'it forbids the user in [nova] to send events; grant it the service role');
  // Nova answers 207 even when it knows none of the servers, so a 404 comes from a wrong URL or a proxy.
  if (![200, 207].includes(status) || !Array.isArray(results) || results.length !== events.length)
    throw new Unavailable(
      'Nova',
      `it answered ${status} without a result for each event; check its endpoint and [nova]`,
    );
  events.forEach((event, position) => note(event, (results[position] as { code?: number }).code ?? status));
  return true;
}

function note({ name, server_uuid, tag }: NovaEvent, code: number): void {
  const outcome = OUTCOMES[code] ?? 'refused';
  sent.inc({ event: name, outcome });
  // A server is routinely gone before its ports are.
  const level = code === 200 || (code === 404 && name !== 'network-vif-plugged') ? 'debug' : 'warn';
  log[level](
    { server: server_uuid, port: tag, code, outcome },
    code === 200 ? `Sent ${name} to Nova` : `Nova did not take ${name}`,
  );
}
