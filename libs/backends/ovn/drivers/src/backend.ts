import type { Backend } from '@deuteron/core/backends';
import { OvnDriver } from './ml2/ovn-driver.js';
import { OvnSink } from './ml2/ovn-sink.js';
import { OvnRouterModule } from './router/router.module.js';
import { VpnGatewayHooksModule } from './vpn/hooks.js';

export const OVN_BACKEND: Backend = {
  mechanismDrivers: { ovn: OvnDriver },
  changeSink: OvnSink,
  services: ['ovn-translator'],
  modules: () => [OvnRouterModule, VpnGatewayHooksModule],
};
