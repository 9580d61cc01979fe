import type { NovaEvent } from '@deuteron/bus';
import type { ServiceSession } from '@deuteron/platform/identity';
import { createLogger, Unavailable } from '@deuteron/platform/runtime';
import { Counter } from 'prom-client';

const log = createLogger('nova');
const sent = new Counter({
  name: 'deuteron_nova_events_total',
  help: 'Events handed to Nova, by what it made of them.',
  labelNames: ['event', 'outcome'],
});

/** No retry changes any of these: Nova hands an event only to a server that is waiting for it, on its host. */
const OUTCOMES: Partial<Record<number, string>> = {
  200: 'accepted',
  404: 'unknown_server',
  422: 'server_without_host',
};

// An alert sees a rise only in a series that was there before it.
for (const outcome of [...Object.values(OUTCOMES), 'refused']) sent.inc({ event: 'network-vif-plugged', outcome }, 0);

type Nova = Pick<ServiceSession, 'request'>;

/** Sends events of one server. Resolves once Nova has answered for each, and rejects when they must be offered again. */
export async function sendEvents(nova: Nova, events: readonly NovaEvent[]): Promise<void> {
  const { status, body } = await nova.request('POST', '/os-server-external-events', { body: { events } });
  const { events: results, badRequest } = Object(body) as { events?: unknown; badRequest?: unknown };
  if (status === 400 && badRequest) {
    for (const event of events) note(event, status);
    return;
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
