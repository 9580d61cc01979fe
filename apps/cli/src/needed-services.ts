/** What the configured mechanism drivers mean for the commands. */
import { MechanismOptions } from '@deuteron/model';
import { StartupError, type Config } from '@deuteron/platform/runtime';
import { backendsOf } from './backends.js';
import { CONTROL_SERVICES } from './services.js';

const IN_EVERY_CLOUD = ['api-gateway', 'port-status', 'agent-liveness', 'maintenance'];

export function usesOvn(config: Config): boolean {
  return config.get(MechanismOptions).mechanism_drivers.includes('ovn');
}

export function needsOvnError(subject: string): StartupError {
  return new StartupError(`${subject} needs OVN, which is not among this cloud's [ml2] mechanism_drivers`);
}

/** The control services without which a cloud of this configuration does not work. */
export function neededServices(config: Config): string[] {
  const { services, servicePlugins } = backendsOf(config);
  const hasVpn = servicePlugins.chosen.some(({ plugin }) => plugin === 'vpnaas');
  const needed = [...IN_EVERY_CLOUD, ...services, ...(hasVpn ? ['vpnaas'] : [])];
  return Object.keys(CONTROL_SERVICES).filter((name) => needed.includes(name));
}
