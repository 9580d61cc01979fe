import { PluginOptions, type PluginBackends } from '@deuteron/core/extensions';
import { MechanismOptions, OVS_DRIVER } from '@deuteron/model';
import type { Config } from '@deuteron/platform/runtime';

/** SR-IOV alone puts the agents' backend in use, but only Open vSwitch can plug the L3 agent's ports. */
export function checkRoutersCanRun(config: Config, { chosen }: PluginBackends): void {
  const refusal = (reason: string) => config.invalid(PluginOptions, 'service_plugins', reason);
  const named = chosen.filter(({ plugin }) => plugin === 'router').map(({ names }) => names[0]);
  if (named.length > 1) throw refusal(`names ${named.join(' and ')}, but a cloud has one router plugin`);
  if (!config.get(MechanismOptions).mechanism_drivers.includes(OVS_DRIVER))
    throw refusal(`names router, which needs ${OVS_DRIVER} in [ml2] mechanism_drivers; OVN's plugin is ovn-router`);
}
