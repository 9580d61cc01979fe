import { OVN_PLUGINS } from '@deuteron/backends/ovn/plugins';
import type { Backend } from '@deuteron/core/backends';
import { OvnDriver } from './ml2/ovn-driver.js';
import { OvnMl2Module } from './ml2/ovn-ml2.module.js';
import { OvnSink } from './ml2/ovn-sink.js';
import { OVN_ROUTER } from './router/router.module.js';
import { VpnGatewayHooksModule } from './vpn/hooks.js';
import { OVN_VPNAAS } from './vpn/vpn.module.js';

export const OVN_BACKEND: Backend = {
  mechanismDrivers: { ovn: OvnDriver },
  changeSink: OvnSink,
  services: ['ovn-translator'],
  servicePlugins: [OVN_ROUTER, OVN_VPNAAS, ...OVN_PLUGINS.flatMap(({ backend }) => backend ?? [])],
  modules: () => [OvnMl2Module, VpnGatewayHooksModule],
};
