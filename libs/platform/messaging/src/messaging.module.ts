import { Config, Health } from '@deuteron/platform/runtime';
import { Global, Module } from '@nestjs/common';
import type {
  DynamicModule,
  INestMicroservice,
  LoggerService,
  OnApplicationShutdown,
  OnModuleInit,
} from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { AsyncMicroserviceOptions } from '@nestjs/microservices';
import { Broker } from './broker.js';
import { Notifier } from './notifier.js';
import { BusOptions } from './options.js';
import { RpcClient } from './rpc-client.js';
import { RpcServer } from './rpc-server.js';
import { brokerSettings } from './settings.js';

@Global()
@Module({
  providers: [
    {
      provide: Broker,
      inject: [Config],
      useFactory: (config: Config) => new Broker(brokerSettings(config, BusOptions)),
    },
    RpcClient,
    RpcServer,
    Notifier,
  ],
  exports: [RpcClient, RpcServer, Notifier],
})
export class MessagingModule implements OnModuleInit, OnApplicationShutdown {
  constructor(
    private readonly broker: Broker,
    health: Health,
  ) {
    health.watch('rabbitmq', () => broker.available);
  }

  async onModuleInit(): Promise<void> {
    await this.broker.start();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.broker.stop();
  }
}

/** For `runService({ name, module, create: createRpcService })`, where the module imports `MessagingModule`. */
export async function createRpcService(
  rootModule: DynamicModule,
  _config: Config,
  logger: LoggerService,
): Promise<INestMicroservice> {
  const app = await NestFactory.createMicroservice<AsyncMicroserviceOptions>(rootModule, {
    inject: [RpcServer],
    useFactory: (strategy: RpcServer) => ({ strategy }),
    logger,
    abortOnError: false,
  });
  await app.listen();
  return app;
}
