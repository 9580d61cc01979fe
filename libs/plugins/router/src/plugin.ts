import type { Plugin, Users } from '@deuteron/core/extensions';
import { LARGEST_LIMIT } from '@deuteron/core/quotas';
import { DeviceOwner, FloatingIpRow, RouterRow, selectFrom } from '@deuteron/model';
import { IntOption, Section, type Config } from '@deuteron/platform/runtime';
import { Max } from 'class-validator';
import { RouterNetworkHooks } from './hooks/network-hooks.js';
import { RouterPortHooks } from './hooks/port-hooks.js';
import { RouterSubnetHooks } from './hooks/subnet-hooks.js';
import { RoutingModule } from './router.module.js';

@Section('quotas')
class RouterQuotaOptions {
  @IntOption('Routers in a project.') @Max(LARGEST_LIMIT) quota_router = 10;
  @IntOption('Extra routes on one router.') @Max(LARGEST_LIMIT) quota_router_route = 30;
  @IntOption('Floating IPs in a project.') @Max(LARGEST_LIMIT) quota_floatingip = 50;
}

const GATEWAY_USERS: Users = {
  noun: 'router',
  of: (networkId) =>
    selectFrom('routers')
      .select(['id', 'project_id'])
      .where(
        'id',
        'in',
        selectFrom('routerports')
          .innerJoin('ports', 'ports.id', 'port_id')
          .select('router_id')
          .where('network_id', '=', networkId)
          .where('device_owner', '=', DeviceOwner.routerGateway),
      ),
};

const EXTENSIONS = [
  {
    extensions: [
      [
        'ext-gw-mode',
        'Neutron L3 Configurable external gateway mode',
        '2013-03-28',
        'Turning source NAT off on a gateway.',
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
      ['l3-flavors', 'Router Flavor Extension', '2016-05-17T00:00:00-00:00', 'Flavors of routers.'],
      ['l3-ha', 'HA Router extension', '2014-04-26T00:00:00-00:00', 'The ha attribute of routers.'],
      ['l3_agent_scheduler', 'L3 Agent Scheduler', '2013-02-07', 'The agents that host routers.'],
      ['router', 'Neutron L3 Router', '2012-07-20', 'Routers and floating IPs.'],
      ['router_availability_zone', 'Router Availability Zone', '2015-01-01', 'Zone hints for routers.'],
    ],
  },
  {
    dependsOnBackend: true,
    extensions: [
      ['dvr', 'Distributed Virtual Router', '2014-06-1T10:00:00-00:00', 'The distributed attribute of routers.'],
      [
        'router-admin-state-down-before-update',
        "Enforce Router's Admin State Down Before Update Extension",
        '2019-07-02T15:56:00',
        'A router must be disabled before distributed changes.',
      ],
      [
        'l3-port-ip-change-not-allowed',
        'Prevent L3 router ports IP address change extension',
        '2018-10-09',
        "The IPv4 address of a router's interface cannot change.",
      ],
      ['network_ha', 'Network HA creation flag', '2023-04-27', "Making the network for a project's VRRP traffic."],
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
        'external-gateway-multihoming',
        'Neutron L3 External Gateway Multihoming',
        '2023-01-18T00:00:00-00:00',
        'Several gateways on a router.',
      ],
      [
        'l3-agent-scheduler-ha-chassis-priority',
        'L3 Agent Scheduler HA Chassis Priority',
        '2026-03-31T00:00:00-00:00',
        'The priority of each gateway chassis of a router.',
      ],
      [
        'router-enable-snat',
        'Exposes the router "enable_snat" read-only configuration flag',
        '2025-09-18T18:00:00-00:00',
        'A configurable default for source NAT.',
      ],
      [
        'floating-ip-router-writable',
        'Floating IP Router (writable)',
        '2026-08-05T00:00:00-00:00',
        'Choosing the router of a floating IP.',
      ],
    ],
  },
] as const;

const QUOTAS = {
  router: { tables: [RouterRow], limit: (config: Config) => config.get(RouterQuotaOptions).quota_router },
  // This limit holds for each router, so a project as a whole uses none of it.
  router_route: { tables: [], limit: (config: Config) => config.get(RouterQuotaOptions).quota_router_route },
  floatingip: { tables: [FloatingIpRow], limit: (config: Config) => config.get(RouterQuotaOptions).quota_floatingip },
} as const;

declare module '@deuteron/core/extensions' {
  interface Plugins {
    router: { extensions: typeof EXTENSIONS; quotas: typeof QUOTAS };
  }
}

export const routerPlugin: Plugin = {
  name: 'router',
  needsBackend: true,
  extensions: EXTENSIONS,
  quotas: QUOTAS,
  module: RoutingModule,
  hooks: [RouterPortHooks, RouterNetworkHooks, RouterSubnetHooks],
  usesShared: { network: { access_as_external: [GATEWAY_USERS] } },
};
