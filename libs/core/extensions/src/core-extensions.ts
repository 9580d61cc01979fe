import { ApiOptions } from '@deuteron/platform/rest';
import { BoolOption, Section, type Config } from '@deuteron/platform/runtime';

@Section('DEFAULT')
class GuestTagOptions {
  @BoolOption('Let networks be made with vlan_transparent.')
  vlan_transparent = true;

  @BoolOption('Let networks be made with qinq.')
  vlan_qinq = true;
}

@Section('DEFAULT')
class DhcpAgentOptions {
  @BoolOption('Serve the routes that give networks to DHCP agents.')
  enable_traditional_dhcp = true;
}

@Section('securitygroup')
export class SecurityGroupOptions {
  @BoolOption(
    'Serve security groups, address groups and address pairs. Without them, a new port that has port security passes no IP traffic.',
  )
  enable_security_group = true;
}

export const CORE_EXTENSIONS = [
  {
    extensions: [
      ['address-scope', 'Address scope', '2015-07-26', 'Groups of subnet pools within which addresses are unique.'],
      ['agent', 'agent', '2013-02-03', 'The agents of the cloud and whether they are alive.'],
      ['availability_zone', 'Availability Zone', '2015-01-01', 'The zones that agents are in.'],
      ['binding', 'Port Binding', '2014-02-03', 'The host that a port is bound to, and how to plug it there.'],
      [
        'binding-extended',
        'Port Bindings Extended',
        '2017-07-17',
        'A second, inactive binding of a port, for live migration.',
      ],
      ['default-subnetpools', 'Default Subnetpools', '2016-02-18T18:00:00-00:00', 'A pool for subnets that name none.'],
      [
        'empty-string-filtering',
        'Empty String Filtering Extension',
        '2018-05-01',
        'Filters that match an empty value.',
      ],
      ['external-net', 'Neutron external network', '2013-01-14', 'Networks that lead out of the cloud.'],
      ['extra_dhcp_opt', 'Neutron Extra DHCP options', '2013-03-17T12:00:00-00:00', 'DHCP options for a single port.'],
      [
        'ip-substring-filtering',
        'IP address substring filtering',
        '2017-11-28T09:00:00-00:00',
        'Finding ports by part of an address.',
      ],
      ['multi-provider', 'Multi Provider Network', '2013-06-27', 'Networks made of several segments.'],
      ['net-mtu', 'Network MTU', '2015-03-25', 'The MTU of a network.'],
      ['net-mtu-writable', 'Network MTU (writable)', '2017-07-12T00:00:00-00:00', 'Setting the MTU of a network.'],
      ['network_availability_zone', 'Network Availability Zone', '2015-01-01', 'Zone hints for networks.'],
      ['pagination', 'Pagination support', '2016-06-12T00:00:00-00:00', 'Lists in pages.'],
      [
        'port-mac-address-regenerate',
        'Neutron Port MAC address regenerate',
        '2018-05-03',
        'Asking for a new MAC address with null.',
      ],
      ['project-id', 'project_id field enabled', '2016-09-09T09:09:09-09:09', 'project_id beside tenant_id.'],
      ['provider', 'Provider Network', '2012-09-07', 'The physical network and segment behind a network.'],
      [
        'quota-check-limit',
        'Quota engine limit check',
        '2021-09-08T16:00:00-00:00',
        'Refusing a quota below what is in use.',
      ],
      [
        'quota-check-limit-default',
        'Quota engine limit check by default',
        '2024-08-21T16:00:00-00:00',
        'That refusal as the default, unless forced.',
      ],
      ['quota_details', 'Quota details management support', '2017-02-10', 'Usage beside each quota.'],
      ['quotas', 'Quota management support', '2012-07-29', 'Limits on what a project may create.'],
      [
        'rbac-address-scope',
        'Add address_scope type to RBAC',
        '2020-02-12T00:00:00-00:00',
        'Sharing address scopes with chosen projects.',
      ],
      ['rbac-policies', 'RBAC Policies', '2015-06-17T12:15:12-00:00', 'Sharing objects with chosen projects.'],
      [
        'revision-if-match',
        'If-Match constraints based on revision_number',
        '2016-12-11T00:00:00-00:00',
        'Writes that depend on a revision, through If-Match.',
      ],
      [
        'security-groups-default-rules',
        'Default rules for security groups',
        '2022-12-19',
        'The rules that new security groups start with.',
      ],
      ['sorting', 'Sorting support', '2016-06-12T00:00:00-00:00', 'Sorted lists.'],
      ['standard-attr-description', 'standard-attr-description', '2016-02-10', 'A description on objects.'],
      ['standard-attr-revisions', 'Resource revision numbers', '2016-04-11', 'A revision number on objects.'],
      [
        'standard-attr-tag',
        'Tag support for resources with standard attribute: port, subnet, subnetpool, network, security_group, router, floatingip, policy, trunk, network_segment_range',
        '2017-01-01T00:00:00-00:00',
        'Tags on objects, and filters by them.',
      ],
      ['standard-attr-timestamp', 'Resource timestamps', '2016-09-12', 'When objects were created and last changed.'],
      [
        'subnet-external-network',
        'Subnet belongs to an external network',
        '2024-02-05T18:00:00-00:00',
        'Whether a subnet is on an external network.',
      ],
      [
        'subnet-service-types',
        'Subnet service types',
        '2016-03-15T18:00:00-00:00',
        'Subnets reserved for certain kinds of port.',
      ],
      ['subnet_allocation', 'Subnet Allocation', '2015-03-30', 'Subnets taken from pools of prefixes.'],
      ['subnet_onboard', 'Subnet Onboard', '2018-12-18T09:00:00-00:00', 'Moving existing subnets into a pool.'],
      [
        'subnetpool-prefix-ops',
        'Subnet Pool Prefix Operations',
        '2019-02-08',
        'Adding and removing the prefixes of a pool.',
      ],
      ['tag-creation', 'Tag creation extension', '2024-23-07', 'Adding several tags in one request.'],
    ],
  },
  {
    when: (config: Config) => config.get(SecurityGroupOptions).enable_security_group,
    extensions: [
      ['address-group', 'Address group', '2020-07-15', 'Named sets of prefixes for security group rules.'],
      ['allowed-address-pairs', 'Allowed Address Pairs', '2013-07-23', 'Further addresses that a port may send from.'],
      [
        'rbac-security-groups',
        'Add security_group type to network RBAC',
        '2019-02-14T00:00:00-00:00',
        'Sharing security groups with chosen projects.',
      ],
      ['security-group', 'security-group', '2012-10-05', 'Packet filters for ports.'],
      [
        'security-groups-default-statefulness',
        'Security Groups Default Statefulness',
        '2026-04-13T00:00:00-00:00',
        'Whether new security groups are stateful.',
      ],
      [
        'security-groups-normalized-cidr',
        'Normalized CIDR field for security group rules',
        '2020-07-28',
        'The prefix of a rule without its host bits.',
      ],
      [
        'security-groups-remote-address-group',
        'Remote address group id field for security group rules',
        '2020-08-25',
        'Rules that match an address group.',
      ],
      [
        'security-groups-rules-belongs-to-default-sg',
        "Security group rule belongs to the project's default security group",
        '2023-05-23',
        'Whether a rule is in a default security group.',
      ],
      [
        'security-groups-shared-filtering',
        'Security group filtering on the shared field',
        '2021-10-05T09:00:00-00:00',
        'Finding the security groups that are shared.',
      ],
      [
        'stateful-security-group',
        'Stateful security group',
        '2019-11-26T09:00:00-00:00',
        'Security groups that do not track connections.',
      ],
    ],
  },
  {
    when: (config: Config) => config.get(ApiOptions).filter_validation,
    extensions: [['filter-validation', 'Filter parameters validation', '2018-07-04', 'Refusal of unknown filters.']],
  },
  {
    when: (config: Config) => config.get(GuestTagOptions).vlan_qinq,
    dependsOnBackend: true,
    extensions: [['qinq', 'QinQ networks', '2024-12-02', 'Networks that carry 802.1ad tags.']],
  },
  {
    when: (config: Config) => config.get(GuestTagOptions).vlan_transparent,
    dependsOnBackend: true,
    extensions: [
      ['vlan-transparent', 'Vlantransparent', '2015-03-23T09:00:00-00:00', 'Networks that carry 802.1Q tags.'],
    ],
  },
  {
    dependsOnBackend: true,
    extensions: [
      [
        'agent-resources-synced',
        "Agent's Resource View Synced to Placement",
        '2018-12-19T00:00:00-00:00',
        "Whether Placement has an agent's bandwidth.",
      ],
      ['agent_sort_key', 'Agents Sort Key', '2013-02-03', 'Sorted lists of agents.'],
      ['availability_zone_filter', 'Availability Zone Filter Extension', '2018-06-22', 'Filters on the list of zones.'],
      [
        'port-mac-override',
        'Neutron Port MAC address override',
        '2022-03-18',
        "A physical function's own MAC address on its port.",
      ],
      [
        'port-security-groups-filtering',
        'Port filtering on security groups',
        '2018-01-09T09:00:00-00:00',
        'Finding the ports of a security group.',
      ],
      [
        'rbac-subnetpool',
        'Add subnetpool type to RBAC',
        '2020-02-05T00:00:00-00:00',
        'Sharing subnet pools with chosen projects.',
      ],
    ],
  },
  {
    when: (config: Config) => config.get(SecurityGroupOptions).enable_security_group,
    dependsOnBackend: true,
    extensions: [
      [
        'aap-reject-multicast',
        'Allowed address pairs reject multicast extension',
        '2026-04-01T00:00:00-00:00',
        'Refusal of multicast addresses in allowed pairs.',
      ],
      [
        'rbac-address-group',
        'Add address_group type to RBAC',
        '2021-01-20T00:00:00-00:00',
        'Sharing address groups with chosen projects.',
      ],
    ],
  },
  {
    needs: 'driver:data_plane_status',
    dependsOnBackend: true,
    extensions: [
      [
        'data-plane-status',
        'Port data plane status extension',
        '2017-01-24',
        "What an outside monitor says of a port's link.",
      ],
    ],
  },
  {
    needs: 'driver:port_hints',
    dependsOnBackend: true,
    extensions: [
      ['port-hints', 'Port hints', '2023-01-01T00:00:00-00:00', "Tuning of a port's interface in Open vSwitch."],
    ],
  },
  {
    needs: 'driver:tag_ports_during_bulk_creation',
    dependsOnBackend: true,
    extensions: [
      [
        'tag-ports-during-bulk-creation',
        'Tag Ports During Bulk Creation',
        '2019-12-29T19:00:00-00:00',
        'Tags on ports that are created together.',
      ],
    ],
  },
  {
    needs: 'driver:port_security',
    extensions: [
      ['port-security', 'Port Security', '2012-07-23', 'Turning off the anti-spoofing rules and filters of a port.'],
    ],
  },
  {
    needs: 'driver:port_device_profile',
    extensions: [
      ['port-device-profile', 'Port device profile', '2020-12-17', 'The accelerator profile that a port asks for.'],
    ],
  },
  {
    needs: 'driver:port_hardware_offload_type',
    extensions: [
      [
        'port-hardware-offload-type',
        'Port hardware offload',
        '2023-05-09',
        'The hardware offload that a port asks for.',
      ],
    ],
  },
  {
    needs: 'driver:port_numa_affinity_policy',
    extensions: [
      [
        'port-numa-affinity-policy',
        'Port NUMA affinity policy',
        '2020-07-08',
        'The NUMA placement that a port asks for.',
      ],
      [
        'port-numa-affinity-policy-socket',
        'Port NUMA affinity policy "socket"',
        '2024-02-09',
        'Placement on the same socket.',
      ],
    ],
  },
  {
    needs: 'driver:port_trusted',
    extensions: [['port-trusted-vif', 'Port trusted vif', '2024-07-10', 'Marking a virtual function as trusted.']],
  },
  {
    needs: 'driver:uplink_status_propagation',
    extensions: [
      [
        'uplink-status-propagation',
        'Uplink status propagation extension',
        '2018-05-31T18:00:00-00:00',
        "Whether a virtual function follows its card's link state.",
      ],
    ],
  },
  {
    needs: 'driver:uplink_status_propagation_updatable',
    extensions: [
      [
        'uplink-status-propagation-updatable',
        'Uplink status propagation updatable extension',
        '2024-09-03T18:00:00-00:00',
        'Changing that on an existing port.',
      ],
    ],
  },
  {
    when: (config: Config) => config.get(DhcpAgentOptions).enable_traditional_dhcp,
    extensions: [
      ['dhcp_agent_scheduler', 'DHCP Agent Scheduler', '2013-02-07', 'The DHCP agents that serve networks.'],
    ],
  },
  {
    needs: 'driver:dns',
    extensions: [
      ['dns-integration', 'DNS Integration', '2015-08-15T18:00:00-00:00', 'DNS names for ports and floating IPs.'],
    ],
  },
  {
    needs: 'driver:dns_domain_ports',
    extensions: [['dns-domain-ports', 'dns_domain for ports', '2017-04-24', 'A DNS domain for a single port.']],
  },
  {
    needs: 'driver:subnet_dns_publish_fixed_ip',
    extensions: [
      [
        'subnet-dns-publish-fixed-ip',
        'Subnet DNS publish fixed IP',
        '2019-05-24',
        'Publishing the addresses of a subnet in external DNS.',
      ],
    ],
  },
  {
    needs: 'driver:dns_domain_keywords',
    extensions: [
      [
        'dns-integration-domain-keywords',
        'DNS domain names with keywords allowed',
        '2020-06-15T18:00:00-00:00',
        'Project and user names inside DNS domains.',
      ],
    ],
  },
] as const;
