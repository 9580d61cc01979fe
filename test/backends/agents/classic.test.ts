import { Placement, startCloud } from '@deuteron/testing';
import { rpcAgent } from '../../support/stand-ins/rpc-agent.ts';
import { backendContract } from '../contract.ts';
import { diagnosisScenarios } from './classic/diagnosis.ts';
import { benchmarkScenarios } from './classic/benchmark.ts';
import { l3AgentScenarios } from './classic/l3-agents.ts';
import { meteringScenarios } from './classic/metering.ts';
import { lostPushScenario, objectScenarios } from './classic/objects.ts';
import { openvswitchScenarios } from './classic/openvswitch.ts';
import { tapScenarios } from './classic/taps.ts';

const placement = new Placement();
await placement.start();
afterAll(() => placement.stop());
const cloud = await startCloud({
  classic: true,
  config: {
    DEFAULT: { agent_down_time: 600 },
    placement: { auth_type: 'none', endpoint_override: placement.origin },
    deuteron: { placement_interval: 0.5, placement_retry_interval: 0.5, vpn_check_interval: 0.5, census_interval: 1 },
  },
});

// It comes first because it needs a cloud without agents.
describe('the benchmark', () => benchmarkScenarios(cloud));

describe('as every backend', () => {
  let agent;
  beforeAll(async () => (agent = await rpcAgent(cloud, 'ovs', 'contract99')));
  afterAll(() => agent[Symbol.asyncDispose]());
  const report = (list: string) => (port) =>
    agent.call('update_device_list', { devices_up: [], devices_down: [], [list]: [port.id] }, '1.9');

  backendContract({
    cloud,
    host: 'contract99',
    vifType: 'ovs',
    plug: report('devices_up'),
    unplug: report('devices_down'),
  });
});

describe('Open vSwitch', () => openvswitchScenarios(cloud, placement));

describe('versioned objects', () => objectScenarios(cloud));

describe('routers', () => l3AgentScenarios(cloud));

describe('metering', () => meteringScenarios(cloud));

describe('diagnosis', () => diagnosisScenarios(cloud));

describe('taps', () => tapScenarios(cloud));

describe('after an outage', () => lostPushScenario(cloud));
