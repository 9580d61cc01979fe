import {
  BANDWIDTH_CLASSES,
  GUARANTEE_TYPES,
  guaranteesOf,
  PACKET_RATE_CLASSES,
  providerOf,
  readQosRules,
  REALLOCATIONS,
  type Reallocation,
} from '@deuteron/model';
import {
  Destination,
  OutboxRelay,
  sql,
  type Database,
  type OutboxEntry,
  type Session,
} from '@deuteron/platform/database';
import type { Allocations, PlacementClient } from './client.js';
import type { PlacementPace } from './options.js';
import { Refusals } from './refusals.js';

/** What Placement refused waits here, where it holds up nothing else and outlasts a restart. */
const REFUSED = new Destination<Reallocation>('placement-refused');

const GUARANTEED_CLASSES = new Set<string>([
  ...Object.values(BANDWIDTH_CLASSES),
  ...Object.values(PACKET_RATE_CLASSES),
]);

interface Demand {
  readonly provider: string | undefined;
  readonly resources: Readonly<Record<string, number>>;
}

async function demandsOf(session: Session, server: string): Promise<Demand[]> {
  const ports = await session.rows<{ id: string; profile: string; policy_id: string | null }>(sql`
    SELECT id, profile, IFNULL(own.policy_id, inherited.policy_id) AS policy_id FROM ports
    JOIN ml2_port_bindings binding ON binding.port_id = id AND binding.status = 'ACTIVE'
    LEFT JOIN qos_port_policy_bindings own ON own.port_id = id LEFT JOIN qos_network_policy_bindings inherited USING (network_id)
    WHERE device_id = ${server} AND profile <> ''`);
  const rulesOf = await readQosRules(
    session,
    ports.map(({ policy_id }) => policy_id),
    GUARANTEE_TYPES,
  );
  return ports.flatMap(({ id, profile, policy_id }) =>
    guaranteesOf(id, rulesOf(policy_id)).map((guarantee) => ({
      provider: providerOf(guarantee, JSON.parse(profile) as Record<string, unknown>),
      resources: guarantee.resources,
    })),
  );
}

/** A provider on which the server holds nothing is passed over: the server has been moved or deleted since. */
function reallocated(held: Allocations, providers: ReadonlySet<string>, demands: readonly Demand[]): Allocations {
  const entries = Object.entries(held).map(([provider, allocation]) => {
    if (!providers.has(provider)) return [provider, allocation] as const;
    const amounts = new Map(Object.entries(allocation.resources).filter(([name]) => !GUARANTEED_CLASSES.has(name)));
    for (const { resources } of demands.filter((demand) => demand.provider === provider)) {
      for (const [name, amount] of Object.entries(resources))
        if (amount > 0) amounts.set(name, (amounts.get(name) ?? 0) + amount);
    }
    return [provider, { ...allocation, resources: Object.fromEntries(amounts) }] as const;
  });
  return Object.fromEntries(entries.filter(([, { resources }]) => Object.keys(resources).length > 0));
}

/**
 * Makes servers' allocations follow their ports' policies. A row names a server and not a difference, and the amounts
 * are summed from SQL, so delivering it twice or late does no harm.
 */
export class Reallocations {
  readonly #fresh: OutboxRelay<Reallocation>;
  readonly #refused: OutboxRelay<Reallocation>;
  readonly #refusals = new Refusals('allocation');

  constructor(
    private readonly db: Database,
    private readonly placement: PlacementClient,
    private readonly pace: PlacementPace,
  ) {
    this.#fresh = new OutboxRelay(db, REALLOCATIONS, (entries) => this.#deliver(entries));
    this.#refused = new OutboxRelay(db, REFUSED, (entries) => this.#deliver(entries));
  }

  start(): void {
    this.#fresh.start();
    if (this.placement.session.configured) this.#refused.start();
  }

  wake(): void {
    this.#fresh.wake();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#fresh.stop(), this.#refused.stop()]);
  }

  /** In a cloud without Placement the rows are dropped here, so that no writer needs to know. */
  async #deliver(entries: readonly OutboxEntry<Reallocation>[]): Promise<void> {
    if (!this.placement.session.configured) return;
    const byServer = Map.groupBy(
      entries.flatMap(({ items }) => items),
      ({ server }) => server,
    );
    const refused: Reallocation[] = [];
    for (const [server, requests] of byServer) {
      const providers = new Set(requests.flatMap((request) => request.providers));
      const taken = await this.#refusals.attempt(`server ${server}`, () => this.#reallocate(server, providers));
      if (!taken) refused.push({ server, providers: [...providers] });
    }
    if (refused.length === 0) return;
    await this.db.transaction('postpone_reallocations', (tx) => {
      tx.outbox.add(REFUSED, ...refused);
      tx.outbox.hold(REFUSED, this.pace.placement_retry_interval * 1000);
      return Promise.resolve();
    });
  }

  #reallocate(server: string, providers: ReadonlySet<string>): Promise<void> {
    return this.placement.changeAllocations(server, async (held) =>
      reallocated(held, providers, await this.db.snapshot((session) => demandsOf(session, server))),
    );
  }
}
