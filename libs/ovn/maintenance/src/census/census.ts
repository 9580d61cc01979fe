import { AgentOptions, configuredRanges } from '@deuteron/model';
import type { Database, Session } from '@deuteron/platform/database';
import { Task, type Config } from '@deuteron/platform/runtime';
import { Gauge } from 'prom-client';
import { MaintenanceOptions } from '../options.js';
import { countAddresses, countSegmentIds } from './capacity.js';
import { ageOfOutbox, countAgents, countFailedBindings, countOutboxRows, countVpnConnections } from './counts.js';
import type { Sample } from './sample.js';

const outboxRows = new Gauge({
  name: 'deuteron_outbox_rows',
  help: 'Commits that wait to be delivered.',
  labelNames: ['destination'],
});
const outboxAge = new Gauge({
  name: 'deuteron_outbox_oldest_age_seconds',
  help: 'How long the oldest commit has waited to be delivered.',
  labelNames: ['destination'],
});
const agents = new Gauge({
  name: 'deuteron_agents',
  help: 'Agents that are alive, dead or disabled.',
  labelNames: ['agent_type', 'state'],
});
const failedBindings = new Gauge({ name: 'deuteron_failed_bindings', help: 'Port bindings that are binding_failed.' });
const vpnConnections = new Gauge({
  name: 'deuteron_vpn_connections',
  help: 'Enabled IPsec site connections, by status.',
  labelNames: ['status'],
});
const addresses = new Gauge({
  name: 'deuteron_addresses',
  help: 'Free and used IPv4 addresses in the allocation pools of the fullest external and shared networks.',
  labelNames: ['network_id', 'network', 'segment_id', 'state'],
});
const segmentIds = new Gauge({
  name: 'deuteron_segment_ids',
  help: 'Free and used VLAN and tunnel ids in the ranges that all projects share.',
  labelNames: ['network_type', 'physical_network', 'state'],
});

/** Counts what only SQL knows. It runs on a timer, so no number of scrapes adds a query. */
export class Census extends Task {
  private readonly readers: Map<Gauge, (session: Session) => Promise<Sample[]>>;

  constructor(
    private readonly db: Database,
    config: Config,
    private readonly isOnDuty: () => boolean,
  ) {
    super('count for metrics', () => this.count(), { everyMs: config.get(MaintenanceOptions).census_interval * 1000 });
    const ranges = configuredRanges(config);
    const { agent_down_time } = config.get(AgentOptions);
    this.readers = new Map<Gauge, (session: Session) => Promise<Sample[]>>([
      [outboxRows, countOutboxRows],
      [outboxAge, ageOfOutbox],
      [agents, (session) => countAgents(session, agent_down_time)],
      [failedBindings, countFailedBindings],
      [vpnConnections, countVpnConnections],
      [addresses, countAddresses],
      [segmentIds, (session) => countSegmentIds(session, ranges)],
    ]);
    this.publish(new Map());
  }

  /** Off duty or without SQL it reports nothing, since an old count would pass for a current one. */
  private async count(): Promise<void> {
    const counts = new Map<Gauge, Sample[]>();
    try {
      if (!this.isOnDuty()) return;
      for (const [gauge, read] of this.readers) counts.set(gauge, await this.db.autocommit(read));
    } finally {
      this.publish(counts);
    }
  }

  private publish(counts: ReadonlyMap<Gauge, Sample[]>): void {
    for (const gauge of this.readers.keys()) {
      // A reset leaves a gauge without labels at 0.
      gauge.reset();
      gauge.remove({});
      for (const { labels, value } of counts.get(gauge) ?? []) gauge.set(labels, value);
    }
  }
}
