import { BoolOption, Section } from '@deuteron/platform/runtime';
import { configuredComponents } from './components.js';
import { type ExtensionGroup, driver, plugin } from './extension-group.js';

@Section('DEFAULT')
export class DhcpAgentOptions {
  @BoolOption('Serve the routes that give networks to stock DHCP agents.')
  enable_traditional_dhcp = true;
}

export const SERVICES_EXTENSIONS: readonly ExtensionGroup[] = [
  {
    when: (config) => config.get(DhcpAgentOptions).enable_traditional_dhcp,
    extensions: [
      ['dhcp_agent_scheduler', 'DHCP Agent Scheduler', '2013-02-07', 'The DHCP agents that serve networks.'],
    ],
  },
  {
    extensions: [
      ['flavors', 'Neutron Service Flavors', '2015-09-17', 'Named choices of service provider.'],
      [
        'service-type',
        'Neutron Service Type Management',
        '2013-01-20T00:00:00-00:00',
        'The configured service providers.',
      ],
    ],
  },
  {
    needs: driver('dns'),
    extensions: [
      ['dns-integration', 'DNS Integration', '2015-08-15T18:00:00-00:00', 'DNS names for ports and floating IPs.'],
    ],
  },
  {
    needs: driver('dns_domain_ports'),
    extensions: [['dns-domain-ports', 'dns_domain for ports', '2017-04-24', 'A DNS domain for a single port.']],
  },
  {
    needs: driver('subnet_dns_publish_fixed_ip'),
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
    needs: driver('dns_domain_keywords'),
    extensions: [
      [
        'dns-integration-domain-keywords',
        'DNS domain names with keywords allowed',
        '2020-06-15T18:00:00-00:00',
        'Project and user names inside DNS domains.',
      ],
    ],
  },
  {
    needs: plugin('log'),
    extensions: [
      ['logging', 'Logging API Extension', '2017-01-01', 'Logs of the packets that security groups accept or drop.'],
    ],
  },
  {
    needs: plugin('network_segment_range'),
    extensions: [
      [
        'network-segment-range',
        'Neutron Network Segment Range',
        '2018-11-29T00:00:00-00:00',
        'Ranges of segment ids, shared or for one project.',
      ],
    ],
  },
  {
    needs: plugin('qos'),
    extensions: [
      ['port-resource-request', 'Port Resource Request', '2018-05-08', 'What a port needs from Placement.'],
      ['port-resource-request-groups', 'Port Resource Request Groups', '2021-08-02', 'Those needs as several groups.'],
      ['qos', 'Quality of Service', '2015-06-08', 'Policies that limit, mark and guarantee traffic.'],
      [
        'qos-bw-limit-direction',
        'Direction for QoS bandwidth limit rule',
        '2017-04-10',
        'Bandwidth limits in either direction.',
      ],
      [
        'qos-bw-minimum-ingress',
        'Ingress direction for QoS minimum bandwidth rule',
        '2018-07-09',
        'Minimum bandwidth for incoming traffic.',
      ],
      [
        'qos-default',
        'QoS default policy',
        '2017-041-06T10:00:00-00:00',
        'A default policy for the networks of a project.',
      ],
      [
        'qos-port-network-policy',
        'QoS port network policy ID',
        '2019-11-01',
        'The policy of a network, shown on its ports.',
      ],
      ['qos-pps', 'QoS Rule Type Packet per Second Extension', '2021-05-12', 'Packet rate limits.'],
      ['qos-pps-minimum', 'QoS minimum packet rate rule', '2021-07-14', 'Minimum packet rates.'],
      [
        'qos-pps-minimum-rule-alias',
        'QoS minimum packet rate rule alias',
        '2021-10-22',
        'Minimum packet rate rules by their id alone.',
      ],
      [
        'qos-rule-type-details',
        'Details of QoS rule types',
        '2017-06-22',
        'The parameters that each type of rule supports.',
      ],
      [
        'qos-rule-type-filter',
        'Allow to filter the list of QoS rule types',
        '2022-02-02',
        'Listing the rule types that some or all drivers support.',
      ],
      ['qos-rules-alias', 'Quality of Service rules alias API', '2018-10-07', 'Rules by their id alone.'],
    ],
  },
  {
    needs: plugin('qos'),
    when: (config) => configuredComponents(config).has(plugin('ovn-router')),
    extensions: [
      ['qos-fip', 'Floating IP QoS', '2017-07-20T00:00:00-00:00', 'Policies on floating IPs.'],
      ['qos-gateway-ip', 'Router gateway IP QoS', '2018-02-24T00:00:00-00:00', 'Policies on router gateways.'],
    ],
  },
  {
    needs: plugin('segments'),
    extensions: [
      [
        'ip_allocation',
        'IP Allocation',
        '2016-06-10T23:00:00-00:00',
        'Whether the addresses of a port wait for its host.',
      ],
      ['l2_adjacency', 'L2 Adjacency', '2016-04-12T16:00:00-00:00', 'Whether a network is one broadcast domain.'],
      ['segment', 'Segment', '2016-02-24T17:00:00-00:00', 'The segments of routed networks.'],
      [
        'segments-peer-subnet-host-routes',
        'Segments peer-subnet host routes',
        '2018-06-12',
        'Host routes between the subnets of a routed network.',
      ],
      [
        'standard-attr-segment',
        'Standard Attribute Segment Extension',
        '2018-04-09',
        'Standard attributes on segments.',
      ],
      [
        'subnet-segmentid-writable',
        'Subnet SegmentID (writable)',
        '2018-03-12T00:00:00-00:00',
        'Attaching an existing subnet to a segment.',
      ],
    ],
  },
  {
    needs: plugin('trunk'),
    extensions: [
      ['trunk', 'Trunk Extension', '2016-01-01', 'Several networks on one port, told apart by VLAN.'],
      ['trunk-details', 'Trunk port details', '2016-01-01', 'The trunk of a port, shown with it.'],
    ],
  },
];
