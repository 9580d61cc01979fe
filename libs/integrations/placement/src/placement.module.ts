import { BusModule, relayTopic } from '@deuteron/bus';
import { REALLOCATIONS } from '@deuteron/model';
import { Database, Leases, type LeasedDuty } from '@deuteron/platform/database';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Config, createLogger } from '@deuteron/platform/runtime';
import { Injectable, Module, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { SegmentAggregates } from './aggregates.js';
import { Bandwidth } from './bandwidth.js';
import { PLACEMENT, PlacementClient } from './client.js';
import { Mirror, type Subject } from './mirror.js';
import { PlacementPace, ReportingOptions, TunnelProviderOptions } from './options.js';
import { Reallocations } from './reallocations.js';
import { SegmentAddresses } from './segments.js';

const log = createLogger('placement');

/** All that Placement is told. The copy that holds the lease tells it. */
@Injectable()
export class PlacementReports implements OnApplicationBootstrap, OnApplicationShutdown {
  readonly reallocations: Reallocations;
  readonly #placement: PlacementClient;
  readonly #aggregates: SegmentAggregates;
  readonly #jobs: LeasedDuty[];

  constructor(
    config: Config,
    db: Database,
    private readonly leases: Leases,
  ) {
    const pace = config.get(PlacementPace);
    const placement = (this.#placement = new PlacementClient(config));
    this.#aggregates = new SegmentAggregates(config, placement);
    this.reallocations = new Reallocations(db, placement, pace);
    this.#jobs = [this.reallocations];
    if (!placement.session.configured) {
      log.info('[placement] has no credentials, so Placement is told nothing');
      return;
    }
    // A mirror with nothing to send would not notice that Placement has been away, so each tells the others.
    const mirrors: { doubt(): void }[] = [];
    const onOutage = (dependency: string) => {
      if (dependency === PLACEMENT.name) for (const each of mirrors) each.doubt();
    };
    const mirror = <State>(subject: Subject<State>) => {
      const made = new Mirror(db, subject, pace, onOutage);
      mirrors.push(made);
      this.#jobs.push(made);
    };
    mirror(new SegmentAddresses(placement));
    if (this.#aggregates.session.configured) mirror(this.#aggregates);
    if (config.get(ReportingOptions).service_plugins.includes('placement'))
      mirror(new Bandwidth(placement, config.get(TunnelProviderOptions).tunnelled_network_rp_name));
  }

  onApplicationBootstrap(): void {
    this.leases.runWhileHeld('placement', ...this.#jobs);
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.#placement.session.close(), this.#aggregates.session.close()]);
  }
}

@RpcController({ ...relayTopic(REALLOCATIONS), fanout: true })
class ReallocationsController {
  constructor(private readonly reports: PlacementReports) {}

  @RpcMethod(relayTopic(REALLOCATIONS), 'wake')
  wake(): void {
    this.reports.reallocations.wake();
  }
}

@Module({
  imports: [BusModule],
  controllers: [ReallocationsController],
  providers: [PlacementReports],
})
export class PlacementModule {}
