import { createLogger } from '@deuteron/platform/runtime';

const log = createLogger('config');

/** Neutron starts without a type or extension driver that it cannot find, and deployment tools rely on that. */
export function warnOfSkipped(option: string, names: readonly string[], known: readonly string[]): void {
  for (const name of names.filter((each) => !known.includes(each)))
    log.warn(`[ml2] ${option} names ${name}, which is skipped, as Neutron skips a driver that it does not have`);
}
