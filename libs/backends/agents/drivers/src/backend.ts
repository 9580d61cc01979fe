import type { Backend } from '@deuteron/core/backends';
import { SRIOV_DRIVER } from '@deuteron/model';
import { AgentsSink } from './agents-sink.js';
import { SriovDriver } from './sriov-driver.js';

/** Neutron's own agents, which rpc-server serves. */
export const AGENTS_BACKEND: Backend = {
  mechanismDrivers: { [SRIOV_DRIVER]: SriovDriver },
  changeSink: AgentsSink,
  alwaysTakesChanges: true,
  services: ['rpc-server'],
};
