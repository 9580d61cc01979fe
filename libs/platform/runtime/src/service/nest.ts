import type { DynamicModule, INestApplicationContext, LoggerService, Type } from '@nestjs/common';
import type { Level } from 'pino';
import { Config } from '../config/config.js';
import { isSelfExplanatory, messageOf } from '../errors.js';
import { Health } from '../health.js';
import { createLogger } from '../logging.js';

/** Provides `Config` and `Health` to every module. Nest is only a type here, so a command can start without it. */
// eslint-disable-next-line @typescript-eslint/no-extraneous-class -- Nest knows a module by its class
export class RuntimeModule {
  static of(config: Config, health = new Health(), imports: (Type | DynamicModule)[] = []): DynamicModule {
    const providers = [
      { provide: Config, useValue: config },
      { provide: Health, useValue: health },
    ];
    return { module: RuntimeModule, global: true, imports, providers, exports: [Config, Health] };
  }
}

const log = createLogger('nest');

function forward(level: Level) {
  return (message: unknown): void => {
    // Nest logs what a provider throws and then rethrows it, and whoever catches these two reports them.
    if (isSelfExplanatory(message)) return;
    log[level](Error.isError(message) ? { err: message } : {}, messageOf(message));
  };
}

/** Nest's account of its own wiring is debugging detail. */
export const nestLogger: LoggerService = {
  log: forward('debug'),
  debug: forward('debug'),
  verbose: forward('trace'),
  warn: forward('warn'),
  error: forward('error'),
  fatal: forward('fatal'),
};

/** Makes and initialises an application that listens to nothing by itself. */
export async function createContext(root: DynamicModule): Promise<INestApplicationContext> {
  const { NestFactory } = await import('@nestjs/core');
  return NestFactory.createApplicationContext(root, { logger: nestLogger, abortOnError: false });
}
