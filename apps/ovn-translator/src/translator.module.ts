import { Comparison, FULL_REPAIR_KEY, Translator } from '@deuteron/backends/ovn/engine';
import { catalogFor } from '@deuteron/backends/ovn/plugins';
import { measureUnhostedGateways, StaleMacBindings, TRANSLATION_OPTIONS } from '@deuteron/backends/ovn/translation';
import { BusModule, TRANSLATOR } from '@deuteron/bus';
import { Database } from '@deuteron/platform/database';
import { RpcServer } from '@deuteron/platform/messaging';
import { Config, Health } from '@deuteron/platform/runtime';
import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { TranslatorController, UNHOSTED_ROUTERS } from './translator.controller.js';

function createComparison(config: Config, db: Database, health: Health): Comparison {
  for (const options of TRANSLATION_OPTIONS) config.get(options);
  const comparison = new Comparison(config, db, catalogFor(config));
  health.watch('ovn-northbound', () => comparison.northbound.ready);
  health.watch('ovn-southbound', () => comparison.chassis.client.ready);
  // On an adopted cloud, the mere passing of time must change nothing until the operator has accepted the plan.
  comparison.chassis.countForUnseenWhile(
    () => comparison.observed.table('NB_Global').first()?.external_ids[FULL_REPAIR_KEY] === 'apply',
  );
  return comparison;
}

function createTranslator(comparison: Comparison, db: Database, server: RpcServer): Translator {
  const macBindings = new StaleMacBindings(comparison);
  return new Translator(comparison, db, {
    async start() {
      macBindings.start();
      await server.start(TRANSLATOR.topic);
    },
    async stop() {
      await Promise.all([server.stop(TRANSLATOR.topic), macBindings.stop()]);
    },
  });
}

@Module({
  imports: [BusModule],
  controllers: [TranslatorController],
  providers: [
    { provide: Comparison, inject: [Config, Database, Health], useFactory: createComparison },
    { provide: UNHOSTED_ROUTERS, inject: [Comparison], useFactory: measureUnhostedGateways },
    { provide: Translator, inject: [Comparison, Database, RpcServer], useFactory: createTranslator },
  ],
})
export class TranslatorModule implements OnApplicationBootstrap, OnModuleDestroy {
  constructor(private readonly translator: Translator) {}

  onApplicationBootstrap(): void {
    this.translator.start();
  }

  onModuleDestroy(): Promise<void> {
    return this.translator.stop();
  }
}
