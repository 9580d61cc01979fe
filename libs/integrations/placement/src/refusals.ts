import { ServiceFailed, type ServiceReply } from '@deuteron/platform/identity';
import { createLogger } from '@deuteron/platform/runtime';
import { Gauge } from 'prom-client';

const log = createLogger('placement');
const refusalsGauge = new Gauge({
  name: 'deuteron_placement_refusals',
  help: 'Things that Placement or Nova has refused, and that are offered again from time to time.',
  labelNames: ['subject'],
});

/** The service is available, but refuses this request. That may change, as when a hypervisor registers or capacity is freed. */
export class Refused extends Error {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** The body of a reply that succeeded, which is trusted to have the shape that its API documents. */
export function accepted(what: string, { status, body }: ServiceReply): unknown {
  if (status < 300) return body;
  const [first] = (Object(body) as { errors?: { detail?: string }[] }).errors ?? [];
  const detail = (first?.detail ?? JSON.stringify(body ?? '')).replaceAll(/\s+/g, ' ').slice(0, 400);
  throw new Refused(`${what} got ${status}: ${detail}`, status);
}

/** The body of a reply, which must have a list or an object under `key`. That of some other service has none. */
export function documentWith(key: string, what: string, reply: ServiceReply): Record<string, unknown> {
  const document = Object(accepted(what, reply)) as Record<string, unknown>;
  if (typeof document[key] === 'object' && document[key] !== null) return document;
  throw new Refused(`${what} got a reply without ${key}: check the service's endpoint`);
}

export function listIn(key: string, what: string, reply: ServiceReply): unknown[] {
  return Object.values(documentWith(key, what, reply)[key] as object);
}

function isRefusal(error: unknown): error is Refused | ServiceFailed {
  return error instanceof Refused || error instanceof ServiceFailed;
}

/** Keeps one refusal from holding up other work, and from filling the log. */
export class Refusals {
  readonly #reasons = new Map<string, string>();

  constructor(private readonly subject: string) {}

  /** Resolves to whether the service accepted the work. An outage rejects. */
  async attempt(key: string, work: () => Promise<unknown>): Promise<boolean> {
    try {
      await this.count(key, work);
      return true;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      return false;
    }
  }

  /** Logs and counts a refusal, and rejects with it. */
  async count(key: string, work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
      if (this.#reasons.delete(key)) log.info(`The ${this.subject} of ${key} is up to date again`);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (this.#reasons.get(key) !== error.message)
        log.warn(`The ${this.subject} of ${key} is not up to date, and will be tried again: ${error.message}`);
      this.#reasons.set(key, error.message);
      throw error;
    } finally {
      refusalsGauge.set({ subject: this.subject }, this.#reasons.size);
    }
  }
}
