import { parseArgs } from 'node:util';
import type { DynamicModule, INestApplicationContext, LoggerService, Type } from '@nestjs/common';
import { collectDefaultMetrics } from 'prom-client';
import { Config } from '../config/config.js';
import type { ConfigSource } from '../config/sources.js';
import { isSelfExplanatory, messageOf, StartupError } from '../errors.js';
import { Health } from '../health.js';
import { configureLogging, createLogger } from '../logging.js';
import { onReload, reloadAll } from '../reload.js';
import { withDeadline } from '../time.js';
import { vitals } from '../vitals.js';
import { serveHealth } from './health-endpoint.js';
import { createContext, nestLogger, RuntimeModule } from './nest.js';
import { ServiceOptions } from './service-options.js';
import { tellSupervisor, whenOrphaned } from './supervision.js';

/** A module whose parts depend on the configuration. */
export interface ConfiguredModule {
  of(config: Config): DynamicModule;
}

export interface ServiceDefinition {
  readonly name: string;
  readonly module: Type | DynamicModule | ConfiguredModule;
  /** Adds what the service reads beyond the configuration files. */
  readonly configure?: (config: Config) => Config;
  /**
   * Makes an HTTP or microservice application and has it listen. Give NestFactory `{ logger, abortOnError: false }`, so
   * that a failed start is reported here.
   */
  readonly create?: (root: DynamicModule, config: Config, logger: LoggerService) => Promise<INestApplicationContext>;
}

const log = createLogger('service');

/** Makes this process the given service. It resolves once the service has started; a failure ends the process. */
export async function runService(definition: ServiceDefinition): Promise<void> {
  const service = new Service(definition);
  process.on('uncaughtException', crash);
  process.on('SIGTERM', () => void service.stop('SIGTERM'));
  process.on('SIGINT', () => void service.stop('SIGINT'));
  process.on('SIGHUP', () => void reloadAll());
  whenOrphaned(() => void service.stop('the end of its supervisor'));
  await service.start(process.argv.slice(2)).catch((error: unknown) => failToStart(definition.name, error));
}

class Service {
  private running?: { app: INestApplicationContext; stopTimeout: number };
  private stopping = false;

  constructor(private readonly definition: ServiceDefinition) {}

  async start(args: string[]): Promise<void> {
    const { name, module, configure, create = createContext } = this.definition;
    const sources = parseFlags(args);
    const loaded = Config.load({ sources });
    vitals.service = name;
    configureLogging(name, loaded);
    const config = configure?.(loaded) ?? loaded;
    onReload('the log settings', () => configureLogging(name, Config.load({ sources })));
    // The default of 10 ms would wake an idle process a hundred times a second.
    collectDefaultMetrics({ eventLoopMonitoringPrecision: 100 });

    const health = new Health();
    health.watch('service', () => this.running !== undefined && !this.stopping);
    const healthUrl = await serveHealth(name, config, health);
    log.info({ health_url: healthUrl, config_files: config.files }, `Starting ${name}`);

    const root = 'of' in module ? module.of(config) : module;
    const app = await create(RuntimeModule.of(config, health, [root]), config, nestLogger);
    await app.init();
    this.running = { app, stopTimeout: config.get(ServiceOptions).stop_timeout };
    log.info({ health_url: healthUrl }, `Started ${name}`);

    const unknownOptions = config.unknownOptions();
    const supervised = await tellSupervisor({ event: 'started', healthUrl, unknownOptions });
    if (!supervised && unknownOptions.length > 0) log.info({ options: unknownOptions }, `Options that ${name} ignores`);
  }

  /** A start may be waiting for an unavailable server, and has taken no work yet, so it is simply abandoned. */
  async stop(cause: string): Promise<void> {
    if (this.stopping) return;
    this.stopping = true;
    log.info(`Stopping on ${cause}`);
    if (this.running) {
      const { app, stopTimeout } = this.running;
      const late = () => new Error(`still busy after [deuteron] stop_timeout, ${stopTimeout} s`);
      await withDeadline(app.close(), stopTimeout * 1000, late).catch((error: unknown) => {
        log.error(`Could not stop cleanly: ${messageOf(error)}`);
        process.exit(1);
      });
    }
    log.info('Stopped');
    process.exit(0);
  }
}

function parseFlags(args: string[]): ConfigSource[] {
  const path = { type: 'string', multiple: true } as const;
  try {
    const { tokens } = parseArgs({ args, options: { 'config-file': path, 'config-dir': path }, tokens: true });
    return tokens.flatMap((token) => (token.kind === 'option' ? { flag: token.name, path: token.value } : []));
  } catch (error) {
    throw new StartupError(`${messageOf(error)}. A service takes --config-file FILE and --config-dir FOLDER.`);
  }
}

async function failToStart(name: string, error: unknown): Promise<never> {
  if (!isSelfExplanatory(error)) crash(error);
  if (error instanceof StartupError) {
    const reported = await tellSupervisor({ event: 'refused', reason: error.message });
    if (!reported) console.error(`${name}: ${error.message}`);
  } else {
    log.fatal(`Cannot start ${name}: ${error.message}`);
  }
  process.exit(1);
}

function crash(err: unknown): never {
  log.fatal({ err }, `Crashed: ${messageOf(err)}`);
  process.exit(1);
}
