import { defineTopic, MessagingModule, RpcClient } from '@deuteron/platform/messaging';
import { Config, createContext, messageOf, RuntimeModule } from '@deuteron/platform/runtime';
import type { Api } from './api.js';
import type { Cleanup } from './cleanup.js';

/** The agents' host, and also their availability zone. */
export const AGENT_HOST = 'deuteron-bench';
const REPORT_INTERVAL_MS = 20_000;
/** A slow server needs longer for a large call than a real agent would wait. */
const CALL_TIMEOUT_MS = 300_000;
const CONTEXT = { is_admin: true, roles: [] };

const L3_AGENT = {
  agent_type: 'L3 agent',
  binary: 'neutron-l3-agent',
  topic: 'l3_agent',
  availability_zone: AGENT_HOST,
  configurations: { agent_mode: 'legacy', handle_internal_only_routers: true, interface_driver: 'openvswitch' },
};
const DHCP_AGENT = {
  agent_type: 'DHCP agent',
  binary: 'neutron-dhcp-agent',
  topic: 'dhcp_agent',
  availability_zone: AGENT_HOST,
  configurations: { dhcp_driver: 'neutron.agent.linux.dhcp.Dnsmasq', networks: 0, subnets: 0, ports: 0 },
};
const OVS_AGENT = {
  agent_type: 'Open vSwitch agent',
  binary: 'neutron-openvswitch-agent',
  topic: 'N/A',
  // Neutron pushes an object only in the versions that some agent has asked for.
  resource_versions: { Port: '1.11', Network: '1.3', Subnet: '1.2', SecurityGroup: '1.6', SecurityGroupRule: '1.3' },
  configurations: {
    bridge_mappings: {},
    integration_bridge: 'br-int',
    tunnel_types: ['vxlan', 'gre', 'geneve'],
    tunneling_ip: '192.0.2.254',
    l2_population: true,
    datapath_type: 'system',
    ovs_hybrid_plug: false,
  },
};

/** Stands in for the L3, DHCP and Open vSwitch agents of one host. It reports and calls, and listens to nothing. */
export class Agents {
  private constructor(private readonly rpc: RpcClient) {}

  /** With `keep`, the server still knows the agents after the run, and so what is scheduled to them. */
  static async start(api: Api, configFile: string, cleanup: Cleanup, keep = false): Promise<Agents> {
    await refuseRealAgents(api);
    const bus = await createContext(
      RuntimeModule.of(Config.load({ files: [configFile] }), undefined, [MessagingModule]),
    );
    cleanup.defer('the connection to RabbitMQ', () => bus.close());
    if (!keep) cleanup.defer(`the agents of ${AGENT_HOST}`, () => removeAgents(api));
    const agents = new Agents(bus.get(RpcClient));
    await agents.report();
    let reporting = Promise.resolve();
    const warn = (error: unknown) => console.error(`The agents could not report: ${messageOf(error)}`);
    const timer = setInterval(() => {
      reporting = agents.report().catch(warn);
    }, REPORT_INTERVAL_MS);
    cleanup.defer("the agents' reports", () => {
      clearInterval(timer);
      return reporting;
    });
    return agents;
  }

  routerIds(): Promise<string[]> {
    return this.call('q-l3-plugin', '1.9', 'get_router_ids', { host: AGENT_HOST });
  }

  syncRouters(router_ids: string[]): Promise<{ id: string; _interfaces?: object[] }[]> {
    return this.call('q-l3-plugin', '1.0', 'sync_routers', { host: AGENT_HOST, router_ids });
  }

  pullPorts(filter_kwargs: object): Promise<object[]> {
    return this.call('q-plugin', '1.1', 'bulk_pull', { resource_type: 'Port', version: '1.11', filter_kwargs });
  }

  networkInfo(network_id: string): Promise<object | null> {
    return this.call('q-plugin', '1.0', 'get_network_info', { host: AGENT_HOST, network_id });
  }

  activeNetworks(): Promise<{ id: string; ports: object[] }[]> {
    return this.call('q-plugin', '1.1', 'get_active_networks_info', { host: AGENT_HOST, enable_dhcp_filter: false });
  }

  private async report(): Promise<void> {
    for (const state of [OVS_AGENT, DHCP_AGENT, L3_AGENT]) {
      const agent_state = { agent_state: { ...state, host: AGENT_HOST } };
      const time = new Date().toISOString().replace('Z', '000');
      await this.call('q-reports-plugin', '1.0', 'report_state', { agent_state, time });
    }
  }

  private call<Reply>(topic: string, version: string, method: string, args: object): Promise<Reply> {
    const target = defineTopic<Record<string, (args: object) => unknown>>({ topic, version });
    return this.rpc.call(target, method, args, { timeoutMs: CALL_TIMEOUT_MS, context: CONTEXT }) as Promise<Reply>;
  }
}

/** Not every scheduler respects zones, so a real agent could get the benchmark's routers, and the stand-in real ones. */
async function refuseRealAgents(api: Api): Promise<void> {
  const scheduled = [L3_AGENT.agent_type, DHCP_AGENT.agent_type];
  const real = (await api.list('agents', '')).find(
    ({ agent_type, alive, host }) => alive && host !== AGENT_HOST && scheduled.includes(String(agent_type)),
  );
  if (!real) return;
  throw new Error(
    `--config-file needs a cloud without live L3 and DHCP agents, but the ${String(real.agent_type)} on ${String(real.host)} is alive`,
  );
}

async function removeAgents(api: Api): Promise<void> {
  for (const { id } of await api.list('agents', `host=${AGENT_HOST}`)) await api.delete('agents', id);
}
