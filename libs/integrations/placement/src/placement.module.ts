import { BusModule, relayTopic } from '@deuteron/bus';
import { REALLOCATIONS } from '@deuteron/model';
import { Database, Leases, type LeasedDuty } from '@deuteron/platform/database';
import { RpcController, RpcMethod } from '@deuteron/platform/messaging';
import { Config, createLogger } from '@deuteron/platform/runtime';
import {
  Inject,
  Injectable,
  Module,
  type DynamicModule,
  type OnApplicationBootstrap,
  type OnApplicationShutdown,
} from '@nestjs/common';
import { SegmentAggregates } from './aggregates.js';
import { PLACEMENT, PlacementClient } from './client.js';
import { PlacementSyncOptions, ReportingOptions } from './options.js';
import { Reallocations } from './reallocations.js';
import { Reporter, type ReportedResource } from './reporter.js';
import { SegmentAddresses } from './segments.js';

const log = createLogger('placement');

/** How a backend reports the bandwidth of its hosts. */
export type BandwidthSource = (placement: PlacementClient, config: Config, db: Database) => ReportedResource<unknown>[];

const BANDWIDTH_SOURCES = Symbol('bandwidth sources');

/** Runs everything that reports to Placement, in the process that holds the lease. */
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
    @Inject(BANDWIDTH_SOURCES) bandwidth: readonly BandwidthSource[],
  ) {
    const options = config.get(PlacementSyncOptions);
    const placement = (this.#placement = new PlacementClient(config));
    this.#aggregates = new SegmentAggregates(config, placement);
    this.reallocations = new Reallocations(db, placement, options);
    this.#jobs = [this.reallocations];
    if (!placement.session.configured) {
      log.info('[placement] has no credentials, so nothing is reported to Placement');
      return;
    }
    // A reporter with nothing to send would not notice an outage of Placement, so each tells the others.
    const reporters: { requestResync(): void }[] = [];
    const onOutage = (dependency: string) => {
      if (dependency === PLACEMENT.name) for (const each of reporters) each.requestResync();
    };
    const addReporter = <State>(resource: ReportedResource<State>) => {
      const reporter = new Reporter(db, resource, options, onOutage);
      reporters.push(reporter);
      this.#jobs.push(reporter);
    };
    addReporter(new SegmentAddresses(placement));
    if (this.#aggregates.session.configured) addReporter(this.#aggregates);
    if (config.get(ReportingOptions).service_plugins.includes('placement'))
      bandwidth.flatMap((source) => source(placement, config, db)).forEach(addReporter);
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
export class PlacementModule {
  static of(bandwidth: readonly BandwidthSource[]): DynamicModule {
    return { module: PlacementModule, providers: [{ provide: BANDWIDTH_SOURCES, useValue: bandwidth }] };
  }
}
