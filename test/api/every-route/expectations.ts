/** Who may use each route under the default policy, and a valid request for it. */

const ADMINS = ['own admin', 'other admin'];
const MANAGERS = [...ADMINS, 'own manager'];
const MEMBERS = [...MANAGERS, 'own member'];
const READERS = [...MEMBERS, 'own reader'];
const SERVICES = ['own service', 'other service'];
const PROJECT = [...READERS, 'own service'];
const ALL_READERS = [...READERS, 'other reader', 'other member', 'other manager'];
const EVERYONE = [...ALL_READERS, ...SERVICES];

const FRIENDS = 'f'.repeat(32);
const OWNED = { read: READERS, write: MEMBERS };
const OPERATED = { read: ADMINS, write: ADMINS };
const MANAGED = { read: MANAGERS, write: MANAGERS };
const VPN = { read: MEMBERS, write: MEMBERS };

/** The row that an agent's first heartbeat leaves. */
async function rpcAgent(api, type) {
  const id = crypto.randomUUID();
  await api.sql(
    `INSERT INTO agents (id, agent_type, \`binary\`, topic, host, created_at, started_at, heartbeat_timestamp, configurations)
     VALUES (?, ?, 'agent', 'N/A', ?, UTC_TIMESTAMP(), UTC_TIMESTAMP(), UTC_TIMESTAMP(), '{}')`,
    id,
    type,
    id,
  );
  return { id };
}

/** What the objects under test stand on. All of it belongs to the project of `admin`. */
export async function buildWorld(api, admin) {
  const { network: outside } = await api.externalNetwork();
  const { network, subnet } = await admin.networkWithSubnet();
  const router = await admin.routers.create({ external_gateway_info: { network_id: outside.id } });
  await admin.routers.act(router, 'add_router_interface', { subnet_id: subnet.id });
  const server = await admin.portOn(network);
  await api.bind(server, 'compute1');
  const vpnAgent = { id: 'vpn-compute1' };
  return { api, admin, outside, network, subnet, router, server, vpnAgent };
}

/**
 * A collection, by its path. `body` gives a valid create, and `parent` the collection that it is nested in. `specimen`
 * stands in for a create where there is none, or where an administrator may not use it.
 */
export function collectionsOf({ api, admin, outside, network, subnet, router, server }) {
  const idOf = async (made) => (await made).id;
  const qosRule = (body) => ({ read: READERS, write: MANAGERS, parent: 'qos/policies', body: () => body });
  const alias = (rules, body) => ({
    read: READERS,
    write: MANAGERS,
    specimen: async () => admin.qosPolicies.nested(await admin.qosPolicies.create(), rules).create(body),
  });
  const gateways = { router: { external_gateways: [] } };
  // What is pending cannot be updated, and no agent reports here.
  const reported = (table) => () => api.sql(`UPDATE ${table} SET status = 'DOWN'`);
  const endpoints = (type, endpoint) => idOf(admin.endpointGroups.create({ type, endpoints: [endpoint] }));
  const stored = async (table, columns) => {
    const row = { id: crypto.randomUUID(), project_id: admin.projectId, ...columns };
    await api.sql(`INSERT INTO ${table} (${Object.keys(row).join()}) VALUES (?)`, Object.values(row));
    return row;
  };
  const tapServiceBody = () => ({ port_id: server.id });
  const tapService = () => stored('tap_services', tapServiceBody());
  const tapFlowBody = async () => ({
    tap_service_id: await idOf(tapService()),
    source_port: server.id,
    direction: 'IN',
  });

  return {
    networks: { read: [...READERS, ...SERVICES], write: MEMBERS, tags: OWNED },
    subnets: {
      read: [...READERS, ...SERVICES],
      write: MEMBERS,
      tags: OWNED,
      body: async () => ({ network_id: await idOf(admin.networks.create()), ip_version: 4, cidr: '10.9.0.0/24' }),
    },
    ports: {
      read: [...READERS, ...SERVICES],
      write: [...MEMBERS, ...SERVICES],
      tags: OWNED,
      body: () => ({ network_id: network.id }),
    },
    'ports/{}/bindings': {
      read: [...ADMINS, ...SERVICES],
      write: SERVICES,
      parentId: server.id,
      creator: api.novaUser(),
      key: 'host',
      body: () => ({ host: 'compute2' }),
      actions: { activate: {} },
    },
    'network-ip-availabilities': {
      read: [...ADMINS, ...SERVICES],
      key: 'network_id',
      specimen: () => ({ network_id: network.id }),
    },
    'address-scopes': { ...OWNED, body: () => ({ ip_version: 4 }) },
    subnetpools: {
      ...OWNED,
      body: () => ({ name: 'pool', prefixes: ['10.8.0.0/16'] }),
      actions: {
        add_prefixes: { prefixes: ['10.7.0.0/16'] },
        remove_prefixes: { prefixes: ['10.7.0.0/16'] },
        onboard_network_subnets: async () => ({ network_id: await idOf(admin.networks.create()) }),
      },
    },
    'address-groups': { ...OWNED, actions: { add_addresses: { addresses: [] }, remove_addresses: { addresses: [] } } },
    'security-groups': OWNED,
    'security-group-rules': {
      ...OWNED,
      body: async () => ({ security_group_id: await idOf(admin.securityGroups.create()), direction: 'ingress' }),
    },
    'default-security-group-rules': {
      read: ALL_READERS,
      write: ADMINS,
      body: () => ({ direction: 'ingress', protocol: 'gre' }),
    },
    'security-groups-default-statefulness': { read: READERS, write: MANAGERS, body: () => ({ stateful: true }) },
    'rbac-policies': {
      ...OWNED,
      body: () => ({
        object_type: 'network',
        object_id: network.id,
        action: 'access_as_shared',
        target_tenant: FRIENDS,
      }),
      patch: { target_tenant: FRIENDS },
    },
    agents: { ...OPERATED, specimen: () => rpcAgent(api, 'NIC Switch agent') },
    availability_zones: { read: ALL_READERS },
    routers: {
      ...OWNED,
      actions: {
        add_router_interface: async () => ({
          subnet_id: (await admin.networkWithSubnet({ cidr: `10.6.${api.nextNumber() % 256}.0/24` })).subnet.id,
        }),
        async remove_router_interface({ id }) {
          const { subnet: joined } = await admin.networkWithSubnet({ cidr: `10.5.${api.nextNumber() % 256}.0/24` });
          await admin.routers.act(id, 'add_router_interface', { subnet_id: joined.id });
          return { subnet_id: joined.id };
        },
        add_extraroutes: { router: { routes: [] } },
        remove_extraroutes: { router: { routes: [] } },
        add_external_gateways: gateways,
        update_external_gateways: gateways,
        remove_external_gateways: gateways,
      },
    },
    floatingips: { ...OWNED, body: () => ({ floating_network_id: outside.id }) },
    'floatingips/{}/port_forwardings': {
      ...OWNED,
      parent: 'floatingips',
      body: () => ({
        protocol: 'tcp',
        external_port: 80,
        internal_port: 80,
        internal_port_id: server.id,
        internal_ip_address: server.fixed_ips[0].ip_address,
      }),
    },
    'floatingip-pools': { read: ALL_READERS },
    'qos/policies': { read: READERS, write: MANAGERS },
    'qos/policies/{}/bandwidth_limit_rules': qosRule({ max_kbps: 1000 }),
    'qos/policies/{}/dscp_marking_rules': qosRule({ dscp_mark: 8 }),
    'qos/policies/{}/minimum_bandwidth_rules': qosRule({ min_kbps: 1000 }),
    'qos/policies/{}/minimum_packet_rate_rules': qosRule({ min_kpps: 1000 }),
    'qos/policies/{}/packet_rate_limit_rules': qosRule({ max_kpps: 1000 }),
    'qos/alias-bandwidth-limit-rules': alias('bandwidth_limit_rules', { max_kbps: 1000 }),
    'qos/alias-dscp-marking-rules': alias('dscp_marking_rules', { dscp_mark: 8 }),
    'qos/alias-minimum-bandwidth-rules': alias('minimum_bandwidth_rules', { min_kbps: 1000 }),
    'qos/alias-minimum-packet-rate-rules': alias('minimum_packet_rate_rules', { min_kpps: 1000 }),
    'qos/rule-types': { read: ALL_READERS, show: ADMINS, key: 'type', specimen: () => ({ type: 'bandwidth_limit' }) },
    trunks: {
      ...OWNED,
      body: async () => ({ port_id: await idOf(admin.portOn(network)) }),
      actions: { add_subports: { sub_ports: [] }, remove_subports: { sub_ports: [] } },
    },
    segments: {
      ...OPERATED,
      body: () => ({ network_id: network.id, network_type: 'vlan', physical_network: 'public' }),
    },
    'network-segment-ranges': {
      ...OPERATED,
      body: () => ({ network_type: 'vxlan', minimum: 9000, maximum: 9009, shared: false }),
    },
    'log/logs': {
      ...MANAGED,
      body: async () => ({ resource_type: 'security_group', resource_id: await idOf(admin.securityGroups.create()) }),
    },
    'log/loggable-resources': { read: [...MANAGERS, 'other manager'] },
    'fwaas/firewall_rules': OWNED,
    'fwaas/firewall_policies': {
      ...OWNED,
      actions: {
        insert_rule: async () => ({ firewall_rule_id: await idOf(admin.firewallRules.create()) }),
        async remove_rule(policy) {
          const member = { firewall_rule_id: await idOf(admin.firewallRules.create()) };
          await admin.firewallPolicies.act(policy, 'insert_rule', member);
          return member;
        },
      },
    },
    'fwaas/firewall_groups': OWNED,
    'metering/metering-labels': { read: READERS, write: MANAGERS },
    'metering/metering-label-rules': {
      read: READERS,
      write: MANAGERS,
      body: async () => ({
        metering_label_id: await idOf(admin.meteringLabels.create()),
        direction: 'egress',
        source_ip_prefix: '10.0.0.0/24',
      }),
    },
    'taas/tap_mirrors': {
      ...OWNED,
      body: () => ({
        port_id: server.id,
        directions: { IN: api.nextNumber() },
        remote_ip: '192.0.2.9',
        mirror_type: 'gre',
      }),
    },
    // OVN answers a create with a conflict, so the specimens are those that agents left behind.
    'taas/tap_services': { read: MEMBERS, write: MEMBERS, specimen: tapService, body: tapServiceBody },
    'taas/tap_flows': {
      read: MEMBERS,
      write: MEMBERS,
      specimen: async () => stored('tap_flows', await tapFlowBody()),
      body: tapFlowBody,
    },
    flavors: { read: ALL_READERS, write: ADMINS, body: () => ({ service_type: 'VPN' }) },
    service_profiles: { ...OPERATED, body: () => ({ metainfo: 'any' }) },
    'flavors/{}/service_profiles': {
      ...OPERATED,
      parent: 'flavors',
      body: async () => ({ id: await idOf(admin.serviceProfiles.create({ metainfo: 'any' })) }),
    },
    'service-providers': { read: ALL_READERS },
    'vpn/ikepolicies': VPN,
    'vpn/ipsecpolicies': VPN,
    'vpn/endpoint-groups': { ...VPN, body: () => ({ type: 'cidr', endpoints: ['192.0.2.0/24'] }) },
    'vpn/vpnservices': { ...VPN, beforeUpdate: reported('vpnservices'), body: () => ({ router_id: router.id }) },
    'vpn/ipsec-site-connections': {
      ...VPN,
      beforeUpdate: reported('ipsec_site_connections'),
      body: async () => ({
        vpnservice_id: await idOf(admin.vpnServices.create({ router_id: router.id })),
        ikepolicy_id: await idOf(admin.ikePolicies.create()),
        ipsecpolicy_id: await idOf(admin.ipsecPolicies.create()),
        local_ep_group_id: await endpoints('subnet', subnet.id),
        peer_ep_group_id: await endpoints('cidr', '192.0.2.0/24'),
        peer_address: '198.51.100.1',
        peer_id: '198.51.100.1',
        psk: 'secret',
      }),
    },
  };
}

/** The routes that are not a collection's: who may use each, and what fills its path and its body. */
export async function otherRoutesOf({ api, admin, network, router, server, vpnAgent }) {
  const [gateway] = await admin.agents.list({ host: 'compute1', binary: 'ovn-controller' });
  const dhcpAgent = await rpcAgent(api, 'DHCP agent');
  const trunk = await admin.trunks.create({ port_id: server.id });
  const project = [admin.projectId];
  const hosting = [gateway.id, router.id];
  return {
    'GET ': { may: EVERYONE },
    'GET openapi': { may: EVERYONE },
    'GET extensions': { may: EVERYONE },
    'GET extensions/{}': { may: EVERYONE, ids: ['router'] },
    'GET trunks/{}/get_subports': { may: READERS, ids: [trunk.id] },
    'GET quotas': { may: [...MANAGERS, 'other manager'] },
    'GET quotas/tenant': { may: EVERYONE },
    'GET quotas/project': { may: EVERYONE },
    'GET quotas/{}': { may: PROJECT, ids: project },
    'GET quotas/{}/default': { may: PROJECT, ids: project },
    'GET quotas/{}/details': { may: PROJECT, ids: project },
    'PUT quotas/{}': { may: ADMINS, ids: project, body: { quota: { network: 1000 } } },
    'DELETE quotas/{}': {
      may: ADMINS,
      ids: project,
      before: () => admin.quotas.update(admin.projectId, { network: 1000 }),
    },
    'GET routers/{}/l3-agents': { may: ADMINS, ids: [router.id] },
    'GET agents/{}/l3-routers': { may: ADMINS, ids: hosting },
    'POST agents/{}/l3-routers': { may: ADMINS, ids: hosting, body: { router_id: router.id } },
    'PUT agents/{}/l3-routers/{}': { may: ADMINS, ids: hosting, body: { ha_chassis_priority: 7 } },
    'DELETE agents/{}/l3-routers/{}': { may: ADMINS, ids: hosting },
    'GET networks/{}/dhcp-agents': { may: ADMINS, ids: [network.id] },
    'GET agents/{}/dhcp-networks': { may: ADMINS, ids: [dhcpAgent.id] },
    'POST agents/{}/dhcp-networks': { may: ADMINS, ids: [dhcpAgent.id], body: { network_id: network.id } },
    'DELETE agents/{}/dhcp-networks/{}': { may: ADMINS, ids: [dhcpAgent.id, network.id] },
    'GET routers/{}/vpn-agents': { may: ADMINS, ids: [router.id] },
    'GET agents/{}/vpn-routers': { may: ADMINS, ids: [vpnAgent.id] },
    'POST agents/{}/vpn-routers': { may: ADMINS, ids: [vpnAgent.id], body: { router_id: router.id } },
    'DELETE agents/{}/vpn-routers/{}': { may: ADMINS, ids: [vpnAgent.id, router.id] },
    'GET auto-allocated-topology/{}': { may: READERS, ids: project, query: { fields: 'dry-run' } },
    'DELETE auto-allocated-topology/{}': { may: MEMBERS, ids: project },
  };
}
