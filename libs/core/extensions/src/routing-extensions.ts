import { BoolOption, Section } from '@deuteron/platform/runtime';
import { type ExtensionGroup, plugin } from './extension-group.js';

@Section('ovn')
class IndirectSnatOptions {
  @BoolOption('Translate the addresses of networks that reach a gateway through other routers.')
  ovn_router_indirect_snat = true;
}

export const ROUTING_EXTENSIONS: readonly ExtensionGroup[] = [
  {
    needs: plugin('ovn-router'),
    extensions: [
      [
        'auto-allocated-topology',
        'Auto Allocated Topology Services',
        '2016-01-01T00:00:00-00:00',
        'A ready network and router for a project, on request.',
      ],
      [
        'enable-default-route-bfd',
        'Enable Default Route BFD',
        '2023-02-27T00:00:00-00:00',
        'BFD on the default routes of a router.',
      ],
      [
        'enable-default-route-ecmp',
        'Enable Default Route ECMP',
        '2023-02-27T00:00:00-00:00',
        'A default route through each gateway of a router.',
      ],
      [
        'ext-gw-mode',
        'Neutron L3 Configurable external gateway mode',
        '2013-03-28',
        'Turning source NAT off on a gateway.',
      ],
      [
        'external-gateway-multihoming',
        'Neutron L3 External Gateway Multihoming',
        '2023-01-18T00:00:00-00:00',
        'Several gateways on a router.',
      ],
      ['extraroute', 'Neutron Extra Route', '2013-02-01', 'Static routes on a router.'],
      [
        'extraroute-atomic',
        'Atomically add/remove extra routes',
        '2019-07-10T00:00:00+00:00',
        'Adding and removing single routes.',
      ],
      ['fip-port-details', 'Floating IP Port Details Extension', '2018-04-09', 'The port behind a floating IP.'],
      ['floatingip-pools', 'Floating IP Pools Extension', '2018-03-21', 'The subnets that floating IPs can come from.'],
      [
        'l3-agent-scheduler-ha-chassis-priority',
        'L3 Agent Scheduler HA Chassis Priority',
        '2026-03-31T00:00:00-00:00',
        'The priority of each gateway chassis of a router.',
      ],
      ['l3-flavors', 'Router Flavor Extension', '2016-05-17T00:00:00-00:00', 'Flavors of routers.'],
      ['l3-ha', 'HA Router extension', '2014-04-26T00:00:00-00:00', 'The ha attribute of routers.'],
      ['l3_agent_scheduler', 'L3 Agent Scheduler', '2013-02-07', 'The chassis that host the gateways of routers.'],
      ['router', 'Neutron L3 Router', '2012-07-20', 'Routers and floating IPs.'],
      [
        'router-enable-snat',
        'Exposes the router "enable_snat" read-only configuration flag',
        '2025-09-18T18:00:00-00:00',
        'A configurable default for source NAT.',
      ],
      ['router_availability_zone', 'Router Availability Zone', '2015-01-01', 'Zone hints for routers.'],
    ],
  },
  {
    needs: plugin('ovn-router'),
    when: (config) => config.get(IndirectSnatOptions).ovn_router_indirect_snat,
    extensions: [
      [
        'floating-ip-router-writable',
        'Floating IP Router (writable)',
        '2026-08-05T00:00:00-00:00',
        'Choosing the router of a floating IP.',
      ],
    ],
  },
  {
    needs: plugin('port_forwarding'),
    extensions: [
      [
        'expose-port-forwarding-in-fip',
        'Expose Floating IP port forwardings',
        '2018-06-28T16:00:00-00:00',
        'The forwardings of a floating IP, shown with it.',
      ],
      [
        'floating-ip-port-forwarding',
        'Floating IP Port Forwarding',
        '2018-01-19',
        'Forwarding a port of a floating IP to an internal address.',
      ],
      [
        'floating-ip-port-forwarding-description',
        'Floating IP Port Forwarding new attribute description',
        '2019-11-01',
        'A description on forwardings.',
      ],
      [
        'floating-ip-port-forwarding-detail',
        'Floating IP port forwarding detail',
        '2022-05-06',
        'The ids of forwardings, shown with their floating IP.',
      ],
      [
        'floating-ip-port-forwarding-port-ranges',
        'Floating IP Port Forwarding support port ranges',
        '2020-07-01',
        'Forwarding ranges of ports.',
      ],
    ],
  },
];
