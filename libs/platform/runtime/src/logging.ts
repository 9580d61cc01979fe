/**
 * Logs are JSON lines. Modules make their loggers as they load, before any configuration is read, so all loggers write
 * through one sink whose level and destination are set later. Until then, warnings and errors go to standard error.
 */
import { openSync } from 'node:fs';
import { resolve } from 'node:path';
import pino, { type Logger } from 'pino';
import type { Config } from './config/config.js';
import { DefaultOptions } from './default-options.js';
import { isSelfExplanatory, messageOf, StartupError } from './errors.js';
import { currentRequestId } from './request-id.js';

export type { Logger };

const MAX_CAUSES = 4;
const standardError = pino.destination({ fd: 2, sync: true });
let sink = standardError;
let service: string | undefined;
/** Takes the messages in the sink's place. */
let collected: string[] | undefined;

const root = pino(
  {
    level: 'warn',
    base: { pid: process.pid },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { err: (error) => describeError(error) },
    mixin: () => ({ service, request_id: currentRequestId() }),
  },
  { write: (line) => (collected ? collected.push((JSON.parse(line) as { msg: string }).msg) : sink.write(line)) },
);
const loggers = new Map<string, Logger>();

export function createLogger(topic: string): Logger {
  const logger = loggers.get(topic) ?? root.child({ topic });
  loggers.set(topic, logger);
  return logger;
}

/** Applies `debug`, `log_file` and `log_dir`. Each call opens the file anew, which is what log rotation needs. */
export function configureLogging(name: string, config: Config): void {
  const { debug, log_file, log_dir } = config.get(DefaultOptions);
  const previous = sink;
  sink = log_file || log_dir ? openLog(resolve(log_dir ?? '', log_file || `${name}.log`)) : standardError;
  if (previous !== standardError) previous.end();
  service = name;
  for (const logger of [root, ...loggers.values()]) logger.level = debug ? 'debug' : 'info';
}

/** For a command that has not configured logging, and reports the warnings and errors of `work` in its own way. */
export async function warningsDuring<T>(work: () => Promise<T>): Promise<{ result: T; warnings: string[] }> {
  const warnings: string[] = (collected = []);
  return { result: await work().finally(() => (collected = undefined)), warnings };
}

export function silenceLogging(): void {
  for (const logger of [root, ...loggers.values()]) logger.level = 'silent';
}

function openLog(path: string): typeof sink {
  try {
    const file = pino.destination({ fd: openSync(path, 'a', 0o640), sync: true });
    // A full disk must not take the service down.
    file.on('error', (error) => {
      sink = standardError;
      root.error(`Cannot write to ${path}, logging here until the next SIGHUP: ${messageOf(error)}`);
    });
    return file;
  } catch (error) {
    throw new StartupError(`Cannot open the log file named by [DEFAULT] log_file and log_dir: ${messageOf(error)}`);
  }
}

/** Picks known fields only: drivers attach whole statements and requests, secrets included, to their errors. */
function describeError(error: unknown, depth = 0): object {
  if (!Error.isError(error)) return { message: messageOf(error) };
  const { stack } = error;
  return {
    type: error.constructor.name,
    message: messageOf(error),
    code: 'code' in error ? error.code : undefined,
    stack: isSelfExplanatory(error) ? undefined : stack,
    cause: error.cause !== undefined && depth < MAX_CAUSES ? describeError(error.cause, depth + 1) : undefined,
  };
}
