import { DefaultRouteOptions } from '@deuteron/model';
import {
  BoolOption,
  DictOption,
  IntOption,
  ListOption,
  Section,
  StringOption,
  type OptionsClass,
} from '@deuteron/platform/runtime';
import { Equals, IsIn, IsIP, Min } from 'class-validator';

@Section('DEFAULT')
export class CloudOptions {
  @StringOption('The domain that DHCP announces, and under which ports are named.')
  dns_domain = 'openstacklocal';

  @StringOption('The prefix of generated MAC addresses: three octets, or four when the fourth is not 00.')
  base_mac = 'fa:16:3e:00:00:00';

  @ListOption('The availability zones of a network or router that has no hints of its own.')
  default_availability_zones: string[] = [];
}

@Section('ml2')
export class DriverOptions {
  @ListOption('The extension drivers to turn on.')
  extension_drivers: string[] = [];
}

@Section('ovn')
export class SwitchOptions {
  @BoolOption('Learn the MAC addresses that appear on provider networks.')
  localnet_learn_fdb = false;

  @IntOption('Seconds for which a provider network remembers a learnt MAC address; 0 is for ever.')
  @Min(0)
  fdb_age_threshold = 300;

  @BoolOption('On external networks, flood ARP requests to every router port.')
  broadcast_arps_to_all_routers = true;

  @StringOption('What opens a migrating port on its new host: rarp, or nothing to open it at once.')
  @IsIn(['rarp', ''])
  live_migration_activation_strategy = 'rarp';

  @BoolOption('Give each VLAN segment a switch of its own. Not supported.')
  @Equals(false, { message: 'is not supported' })
  logical_switch_per_vlan_segment = false;
}

@Section('ovn')
export class DhcpOptions {
  @BoolOption('Serve instance metadata through a port on each network.')
  ovn_metadata_enabled = false;

  @IntOption('The length of a DHCP lease, in seconds.')
  dhcp_default_lease_time = 43200;

  @ListOption("The name servers of subnets that list none. By default, this machine's own.")
  @IsIP(undefined, { each: true })
  dns_servers: string[] = [];

  @DictOption('DHCPv4 options for every subnet, by their OVN names. Separate several values with ";".')
  ovn_dhcp4_global_options: Record<string, string> = {};

  @DictOption('DHCPv6 options for every subnet, by their OVN names. Separate several values with ";".')
  ovn_dhcp6_global_options: Record<string, string> = {};

  @BoolOption('Leave DHCP for bare-metal ports to another server.')
  disable_ovn_dhcp_for_baremetal_ports = false;
}

@Section('ovs')
export class MulticastOptions {
  @BoolOption('Send multicast only to the ports that have joined a group.')
  igmp_snooping_enable = false;

  @BoolOption('Send all multicast traffic to provider networks.')
  igmp_flood = false;

  @BoolOption('Send multicast reports to provider networks.')
  igmp_flood_reports = true;

  @BoolOption('Flood multicast traffic of groups that nobody has joined.')
  igmp_flood_unregistered = false;
}

@Section('ovn')
export class GatewayOptions {
  @BoolOption("Send a floating IP's traffic straight from the host of its port.")
  enable_distributed_floating_ip = false;

  @StringOption(
    'How soon a gateway counts as failed: normal, aggressive, conservative, or manual for the bfd_* options.',
  )
  @IsIn(['normal', 'aggressive', 'conservative', 'manual'])
  ha_failover_strategy = 'normal';

  @IntOption('With manual failover, the shortest interval at which BFD packets are accepted, in milliseconds.')
  bfd_min_rx = 1000;

  @IntOption('With manual failover, the shortest interval at which BFD packets are sent, in milliseconds.')
  bfd_min_tx = 100;

  @IntOption('With manual failover, how many BFD packets may be lost in a row.')
  bfd_mult = 3;
}

@Section('ovn')
export class RouterOptions {
  @IntOption('Seconds for which a router remembers the MAC address of a neighbour; 0 is for ever.')
  @Min(0)
  mac_binding_age_threshold = 300;

  @BoolOption("Apply SNAT to all traffic that leaves a router, and not only to that of the router's own subnets.")
  ovn_router_indirect_snat = true;

  @BoolOption('Translate floating IPs without tracking connections.')
  stateless_nat_enabled = false;
}

@Section('ovn_nb_global')
export class NorthboundGlobalOptions {
  @BoolOption('Answer ARP and neighbour solicitations for ports that are down.')
  ignore_lsp_down = false;

  @IntOption('The most learnt MAC addresses that expire in one transaction; 0 is no limit.')
  @Min(0)
  fdb_removal_limit = 0;

  @IntOption('The most MAC bindings that expire in one transaction; 0 is no limit.')
  @Min(0)
  mac_binding_removal_limit = 0;
}

/** Read when the translator starts, so that a wrong value stops it there and does not fail every key. */
export const TRANSLATION_OPTIONS: readonly OptionsClass[] = [
  CloudOptions,
  DriverOptions,
  DefaultRouteOptions,
  SwitchOptions,
  DhcpOptions,
  MulticastOptions,
  GatewayOptions,
  RouterOptions,
  NorthboundGlobalOptions,
];
