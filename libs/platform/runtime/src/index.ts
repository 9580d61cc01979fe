export * from './all-named.js';
export { measureBreaker } from './breakers.js';
export { Config, InvalidOption, type ConfigLocation } from './config/config.js';
export {
  BoolOption,
  type DeclaredOption,
  declaredOptions,
  DictOption,
  FloatOption,
  IntOption,
  ListOption,
  MultiOption,
  type OptionsClass,
  type OptionTraits,
  Section,
  StringOption,
} from './config/options.js';
export type { ConfigSource } from './config/sources.js';
export { DefaultOptions } from './default-options.js';
export { isSelfExplanatory, messageOf, StartupError, Unavailable } from './errors.js';
export { Health, type Readiness } from './health.js';
export { configureLogging, createLogger, silenceLogging, warningsDuring, type Logger } from './logging.js';
export { onReload, reloadAll } from './reload.js';
export { currentRequestId, newRequestId, withRequestId } from './request-id.js';
export { createContext, nestLogger, RuntimeModule } from './service/nest.js';
export { runService, type ServiceDefinition } from './service/run-service.js';
export { ServiceOptions } from './service/service-options.js';
export type { ServiceReport } from './service/supervision.js';
export { FairSemaphore } from './sharing/fair-semaphore.js';
export { mapYielding } from './sharing/map-yielding.js';
export { currentProject, withProject } from './sharing/project.js';
export { type Release, Shares } from './sharing/shares.js';
export { Task, type TaskOptions } from './task.js';
export { currentTerm, leader, leaderTerms, Term } from './term.js';
export { Debouncer } from './debouncer.js';
export { type Backoff, backoffDelay, withDeadline } from './time.js';
export { oldestTlsVersion, TLS_VERSION, TLS_VERSION_RULE, trustedAuthorities } from './tls.js';
export { packageVersion } from './version.js';
export { vitals } from './vitals.js';
