import { openNorthbound } from '@deuteron/ovn/schema';
import { Database } from '@deuteron/platform/database';
import { RpcClient } from '@deuteron/platform/messaging';
import { Election } from '@deuteron/platform/ovsdb';
import { Config, Health } from '@deuteron/platform/runtime';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Census } from './census/census.js';
import { DesignateRelay } from './designate/designate-relay.js';
import { NotificationRelay } from './notification-relay.js';
import { MaintenanceOptions } from './options.js';
import { Sweep } from './sweep.js';

/** The lock of Neutron's own maintenance worker, so that one left running stands by while we hold it. */
const LOCK = 'ovn_db_inconsistencies_periodics';

/** The copy that Northbound's lock elects relays notifications and DNS records, and has the translator sweep for differences. */
@Injectable()
export class Maintenance implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly northbound;
  private readonly election: Election;
  private readonly census: Census;

  constructor(
    private readonly notifications: NotificationRelay,
    private readonly designate: DesignateRelay,
    rpc: RpcClient,
    db: Database,
    config: Config,
    health: Health,
  ) {
    const { stale_repair_interval, full_repair_interval } = config.get(MaintenanceOptions);
    const sweeps = [new Sweep(rpc, 'stale', stale_repair_interval * 1000)];
    if (full_repair_interval > 0) sweeps.push(new Sweep(rpc, 'all', full_repair_interval * 1000));

    this.northbound = openNorthbound(config, { NB_Global: { columns: ['name'] } });
    this.election = new Election(this.northbound, LOCK, {
      start: (term) => {
        for (const relay of [notifications, designate]) relay.lead(term);
        for (const sweep of sweeps) sweep.start();
        this.census.wake();
      },
      stop: async () => {
        this.census.wake();
        await Promise.all(sweeps.map((sweep) => sweep.stop()));
      },
    });
    // Without Northbound no copy holds the lock, and that is when the backlog matters most.
    this.census = new Census(db, config, () => this.election.leading || !this.northbound.ready);
    this.northbound.onReadyChange(() => this.census.wake());
    health.watch('ovn-northbound', () => this.northbound.ready);
  }

  onApplicationBootstrap(): void {
    this.northbound.start();
    this.election.start();
    this.census.start();
  }

  async onModuleDestroy(): Promise<void> {
    await Promise.all([this.census.stop(), this.notifications.close(), this.designate.close()]);
    await this.election.stop();
    await this.northbound.stop();
  }
}
