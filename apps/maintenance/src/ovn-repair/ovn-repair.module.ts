import { BusModule } from '@deuteron/bus';
import { openNorthbound } from '@deuteron/ovn-schema';
import { RpcClient } from '@deuteron/platform/messaging';
import { Election } from '@deuteron/platform/ovsdb';
import { Config, Health } from '@deuteron/platform/runtime';
import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { MaintenanceOptions } from './options.js';
import { Sweep } from './sweep.js';

/** The lock of Neutron's own maintenance worker, so that one left running stands by while we hold it. */
const LOCK = 'ovn_db_inconsistencies_periodics';

/** The copy that Northbound's lock elects has the translator sweep for differences. */
@Module({ imports: [BusModule] })
export class OvnRepairModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly northbound;
  private readonly election: Election;

  constructor(rpc: RpcClient, config: Config, health: Health) {
    const { stale_repair_interval, full_repair_interval } = config.get(MaintenanceOptions);
    const sweeps = [new Sweep(rpc, 'stale', stale_repair_interval * 1000)];
    if (full_repair_interval > 0) sweeps.push(new Sweep(rpc, 'all', full_repair_interval * 1000));

    this.northbound = openNorthbound(config, { NB_Global: { columns: ['name'] } });
    this.election = new Election(this.northbound, LOCK, {
      start: () => {
        for (const sweep of sweeps) sweep.start();
      },
      stop: async () => {
        await Promise.all(sweeps.map((sweep) => sweep.stop()));
      },
    });
    health.watch('ovn-northbound', () => this.northbound.ready);
  }

  onApplicationBootstrap(): void {
    this.northbound.start();
    this.election.start();
  }

  async onModuleDestroy(): Promise<void> {
    await this.election.stop();
    await this.northbound.stop();
  }
}
