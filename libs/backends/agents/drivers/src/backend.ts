import { AGENT_ROUTER } from '@deuteron/backends/agents/routers';
import { L3_AGENT_VPNAAS } from '@deuteron/backends/agents/vpn';
import type { Backend } from '@deuteron/core/backends';
import { BAREMETAL_DRIVER, L2POP_DRIVER, MechanismOptions, OVS_DRIVER, SRIOV_DRIVER } from '@deuteron/model';
import { AgentsSink, hasCachingAgents } from './agents-sink.js';
import { BaremetalDriver } from './baremetal/driver.js';
import { BaremetalModule } from './baremetal/port-hooks.js';
import { OvsModule } from './ml2/ovs.module.js';
import { OvsDriver } from './ovs-driver.js';
import { SriovDriver } from './sriov-driver.js';
import { AGENT_TAAS } from './taas.js';

/** Neutron's own agents, which rpc-server serves. */
export const AGENTS_BACKEND: Backend = {
  mechanismDrivers: { [OVS_DRIVER]: OvsDriver, [SRIOV_DRIVER]: SriovDriver, [BAREMETAL_DRIVER]: BaremetalDriver },
  passiveDrivers: [L2POP_DRIVER],
  changeSink: AgentsSink,
  alwaysTakesChanges: true,
  services: ['rpc-server'],
  servicePlugins: [AGENT_ROUTER, L3_AGENT_VPNAAS, AGENT_TAAS],
  modules: (config) => [
    ...(hasCachingAgents(config) ? [OvsModule] : []),
    ...(config.get(MechanismOptions).mechanism_drivers.includes(BAREMETAL_DRIVER) ? [BaremetalModule] : []),
  ],
};
