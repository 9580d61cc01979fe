/** What the configured mechanism drivers mean for the commands. */
import { MechanismOptions } from '@deuteron/model';
import { StartupError, type Config } from '@deuteron/platform/runtime';
import { CONTROL_SERVICES } from './services.js';

const OVN_SERVICES = ['ovn-translator', 'vpnaas'];

export function usesOvn(config: Config): boolean {
  return config.get(MechanismOptions).mechanism_drivers.includes('ovn');
}

export function needsOvnError(subject: string): StartupError {
  return new StartupError(`${subject} needs OVN, which is not among this cloud's [ml2] mechanism_drivers`);
}

/** Whether a service has any work under this configuration. */
export function canRun(service: string, config: Config): boolean {
  return !OVN_SERVICES.includes(service) || usesOvn(config);
}

/** The control services without which a cloud of this configuration does not work. */
export function neededServices(config: Config): string[] {
  const hasRpcAgents = config.get(MechanismOptions).mechanism_drivers.some((name) => name !== 'ovn');
  return Object.keys(CONTROL_SERVICES).filter((name) => (name === 'rpc-server' ? hasRpcAgents : canRun(name, config)));
}
