// What the gateway sees of OVN: the chassis and agents that agent-liveness records in SQL, and the translator's answers.
type Sql = (statement: string, ...values: unknown[]) => Promise<unknown>;

/** Records live gateway chassis that reach the physical network `public`, each with a controller and a VPN agent. */
export async function recordChassis(sql: Sql, hosts: string[]): Promise<void> {
  for (const host of hosts) {
    const chassis = `chassis-${host}`;
    await sql('INSERT INTO deuteron_chassis SET ?', {
      name: chassis,
      hostname: host,
      alive: true,
      is_gateway: true,
      datapath_type: 'system',
      bridge_name: 'br-int',
      bridge_mappings: 'public:br-public',
      physical_networks: '["public"]',
      iface_types: '["geneve","internal","patch","system","tap"]',
      cms_options: '["enable-chassis-as-gw","availability-zones=nova"]',
      zones: '["nova"]',
    });
    const agents = [
      { id: chassis, agent_type: 'OVN Controller Gateway agent', binary: 'ovn-controller' },
      { id: `vpn-${host}`, agent_type: 'VPN Agent', binary: 'neutron-ovn-vpn-agent' },
    ];
    for (const agent of agents) {
      await sql('INSERT INTO deuteron_ovn_agents SET ?, heartbeat_timestamp = UTC_TIMESTAMP()', {
        ...agent,
        chassis,
        host,
        alive: true,
        acknowledged: 0,
        description: '',
        availability_zone: 'nova',
        configurations: JSON.stringify({ chassis_name: chassis, 'bridge-mappings': 'public:br-public' }),
      });
    }
  }
  await sql("INSERT INTO deuteron_projections VALUES ('chassis')");
}

/** A translator that confirms every change at once, and has put no router on a chassis. */
export function scriptedTranslator(sql: Sql) {
  return {
    'deuteron-translator': {
      async sync({ outbox_ids }) {
        await sql('DELETE FROM deuteron_outbox WHERE id IN (?)', outbox_ids);
        return { failed: [] };
      },
      hosts_of_router: () => ({ hosts: [] }),
      routers_on_chassis: () => ({ router_ids: [] }),
      change_host: () => ({}),
    },
  };
}
