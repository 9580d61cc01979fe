type Value = string | number | boolean;

/** Options by section. A list repeats its key, and `undefined` removes an option that an earlier layer set. */
export type Settings = Record<string, Record<string, Value | Value[] | undefined>>;

/** A typical ML2/OVN deployment's neutron.conf, without the addresses of its servers. */
export const DEPLOYMENT: Settings = {
  DEFAULT: {
    host: 'controller',
    core_plugin: 'ml2',
    service_plugins:
      'ovn-router,qos,trunk,segments,port_forwarding,log,network_segment_range,placement,ovn-vpnaas,firewall_v2,metering',
    dns_domain: 'openstackgate.local',
  },
  quotas: {
    quota_network: 1000,
    quota_subnet: 1000,
    quota_port: 20000,
    quota_router: 100,
    quota_floatingip: 500,
    quota_security_group: 150,
    quota_security_group_rule: 1000,
  },
  service_providers: {
    service_provider: 'VPN:strongswan:neutron_vpnaas.services.vpn.service_drivers.ovn_ipsec.IPsecOvnVPNDriver:default',
  },
  ml2: {
    mechanism_drivers: 'ovn',
    type_drivers: 'geneve,vlan,flat,vxlan',
    project_network_types: 'geneve',
    extension_drivers: [
      'port_security',
      'qos',
      'dns_domain_keywords',
      'data_plane_status',
      'port_device_profile',
      'port_hardware_offload_type',
      'port_hints',
      'port_numa_affinity_policy',
      'port_trusted',
      'tag_ports_during_bulk_creation',
      'uplink_status_propagation',
      'uplink_status_propagation_updatable',
    ].join(','),
  },
  ml2_type_geneve: { vni_ranges: '1:5000', max_header_size: 38 },
  ml2_type_vxlan: { vni_ranges: '1:2000' },
  ml2_type_vlan: { network_vlan_ranges: 'foo:1:10,public' },
  ml2_type_flat: { flat_networks: '*' },
  ovn: { ovn_metadata_enabled: true, enable_distributed_floating_ip: true, dns_servers: '192.0.2.53' },
};

/** What differs from that in a deployment with SR-IOV alone. */
export const WITHOUT_OVN: Settings = {
  DEFAULT: { service_plugins: 'qos,segments,network_segment_range,placement' },
  service_providers: { service_provider: undefined },
  ml2: { mechanism_drivers: 'sriovnicswitch', type_drivers: 'vlan,flat', project_network_types: 'vlan' },
  ml2_type_vlan: { network_vlan_ranges: 'foo:1:1000,public' },
};

/** What differs from it in a deployment with Neutron's Open vSwitch, L3, DHCP and metadata agents. */
export const CLASSIC: Settings = {
  DEFAULT: {
    service_plugins:
      'router,qos,trunk,segments,port_forwarding,log,network_segment_range,placement,vpnaas,metering,taas,tapmirror',
  },
  service_providers: {
    service_provider: 'VPN:strongswan:neutron_vpnaas.services.vpn.service_drivers.ipsec.IPsecVPNDriver:default',
  },
  ml2: {
    mechanism_drivers: 'openvswitch,l2population',
    type_drivers: 'vxlan,gre,vlan,flat,local',
    project_network_types: 'vxlan',
  },
  ml2_type_gre: { tunnel_id_ranges: '1:1000' },
};

/** Later layers win, option by option. */
export function merge(...layers: Settings[]): Settings {
  const merged: Settings = {};
  for (const [section, options] of layers.flatMap((layer) => Object.entries(layer))) {
    merged[section] = { ...merged[section], ...options };
  }
  return merged;
}

export function toIni(settings: Settings): string {
  const sections = Object.entries(settings).map(([section, options]) => {
    const lines = Object.entries(options).flatMap(([name, values = []]) =>
      [values].flat().map((value) => `${name} = ${String(value)}\n`),
    );
    return `[${section}]\n${lines.join('')}`;
  });
  return sections.join('\n');
}
