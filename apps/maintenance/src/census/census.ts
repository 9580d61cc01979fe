import { AgentOptions, configuredRanges } from '@deuteron/model';
import { Database, type Session } from '@deuteron/platform/database';
import { Config, Task } from '@deuteron/platform/runtime';
import { Injectable } from '@nestjs/common';
import { Gauge } from 'prom-client';
import { countAddresses, countSegmentIds } from './capacity.js';
import {
  ageOfOutbox,
  countAgents,
  countFailedBindings,
  countItemsSetAside,
  countOutboxRows,
  countTroubledRouters,
  countVpnConnections,
} from './counts.js';
import { CensusOptions } from './options.js';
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
const setAside = new Gauge({
  name: 'deuteron_set_aside_items',
  help: 'Items that keep failing and are tried again, with those that wait behind them.',
  labelNames: ['destination'],
});
const agents = new Gauge({
  name: 'deuteron_agents',
  help: 'Agents that are alive, dead or disabled.',
  labelNames: ['agent_type', 'state'],
});
const failedBindings = new Gauge({ name: 'deuteron_failed_bindings', help: 'Port bindings that are binding_failed.' });
const troubledRouters = new Gauge({
  name: 'deuteron_l3_agent_routers_in_trouble',
  help: 'Routers of L3 agents that run on no host, or that are active on several.',
  labelNames: ['trouble'],
});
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
@Injectable()
export class Census extends Task {
  private readonly queries: Map<Gauge, (session: Session) => Promise<Sample[]>>;

  constructor(
    private readonly db: Database,
    config: Config,
  ) {
    super('count for metrics', () => this.count(), { everyMs: config.get(CensusOptions).census_interval * 1000 });
    const ranges = configuredRanges(config);
    const { agent_down_time } = config.get(AgentOptions);
    this.queries = new Map<Gauge, (session: Session) => Promise<Sample[]>>([
      [outboxRows, countOutboxRows],
      [outboxAge, ageOfOutbox],
      [setAside, countItemsSetAside],
      [agents, (session) => countAgents(session, agent_down_time)],
      [failedBindings, countFailedBindings],
      [troubledRouters, (session) => countTroubledRouters(session, config)],
      [vpnConnections, countVpnConnections],
      [addresses, countAddresses],
      [segmentIds, (session) => countSegmentIds(session, ranges)],
    ]);
    this.publish(new Map());
  }

  override async stop(): Promise<void> {
    await super.stop();
    this.publish(new Map());
  }

  /** When stopped or without SQL it reports nothing, since an old count would pass for a current one. */
  private async count(): Promise<void> {
    const counts = new Map<Gauge, Sample[]>();
    try {
      for (const [gauge, query] of this.queries) counts.set(gauge, await this.db.autocommit(query));
    } finally {
      this.publish(counts);
    }
  }

  private publish(counts: ReadonlyMap<Gauge, Sample[]>): void {
    for (const gauge of this.queries.keys()) {
      // A reset leaves a gauge without labels at 0.
      gauge.reset();
      gauge.remove({});
      for (const { labels, value } of counts.get(gauge) ?? []) gauge.set(labels, value);
    }
  }
}
