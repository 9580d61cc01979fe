// Neutron's own agents as rows in SQL, for tests that need hosts and no messages.
import { randomUUID } from 'node:crypto';
import type { TestSystem } from '@deuteron/testing';

const KINDS = {
  ovs: {
    agent_type: 'Open vSwitch agent',
    binary: 'neutron-openvswitch-agent',
    topic: 'N/A',
    configurations: {
      bridge_mappings: { public: 'br-ex' },
      tunnel_types: ['vxlan'],
      integration_bridge: 'br-int',
      datapath_type: 'system',
      ovs_hybrid_plug: false,
    },
  },
  l3: {
    agent_type: 'L3 agent',
    binary: 'neutron-l3-agent',
    topic: 'l3_agent',
    configurations: { agent_mode: 'dvr_snat', handle_internal_only_routers: true, interface_driver: 'openvswitch' },
  },
  dhcp: { agent_type: 'DHCP agent', binary: 'neutron-dhcp-agent', topic: 'dhcp_agent', configurations: {} },
};

/** Records an agent that stays alive until `die`. It is removed at the end of its `await using` block. */
export async function recordAgent(
  system: TestSystem,
  kind: keyof typeof KINDS,
  host: string,
  { configurations = {}, ...columns }: { configurations?: object; [column: string]: unknown } = {},
) {
  const id = randomUUID();
  await system.sql(
    'INSERT INTO agents SET ?, created_at = UTC_TIMESTAMP(), started_at = UTC_TIMESTAMP(), heartbeat_timestamp = UTC_TIMESTAMP() + INTERVAL 1 DAY',
    {
      ...KINDS[kind],
      id,
      host,
      availability_zone: kind === 'ovs' ? null : 'nova',
      configurations: JSON.stringify({ ...KINDS[kind].configurations, ...configurations }),
      ...columns,
    },
  );
  const lastHeard = (days: number) =>
    system.sql('UPDATE agents SET heartbeat_timestamp = UTC_TIMESTAMP() + INTERVAL ? DAY WHERE id = ?', days, id);
  return {
    id,
    host,
    die: () => lastHeard(-1),
    revive: () => lastHeard(1),
    async [Symbol.asyncDispose]() {
      await system.sql('DELETE FROM agents WHERE id = ?', id);
    },
  };
}
