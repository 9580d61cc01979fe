import { LimitOption, Limits } from '@deuteron/core/quotas';
import { BoolOption, FloatOption, Section, StringOption } from '@deuteron/platform/runtime';
import { IsIn, Min } from 'class-validator';

const SCHEDULERS = 'neutron_vpnaas.scheduler.vpn_agent_scheduler';
export const ZONE_SCHEDULER = `${SCHEDULERS}.AZLeastRoutersScheduler`;

@Section('DEFAULT')
export class VpnSchedulerOptions {
  @StringOption("With AZLeastRoutersScheduler, an agent must be in the router's zones. Otherwise those are preferred.")
  @IsIn([`${SCHEDULERS}.LeastRoutersScheduler`, `${SCHEDULERS}.ChanceScheduler`, ZONE_SCHEDULER])
  vpn_scheduler_driver = `${SCHEDULERS}.LeastRoutersScheduler`;

  @BoolOption('Give a router that has VPN services and no VPN agent to one.')
  vpn_auto_schedule = true;

  @BoolOption('Move the routers of a dead VPN agent to live ones.')
  allow_automatic_vpnagent_failover = false;
}

@Section('deuteron')
export class VpnOptions {
  @FloatOption('Seconds between looks for routers without a live VPN agent, and for connections that are pending.')
  @Min(0.05)
  vpn_check_interval = 5;

  @FloatOption("Seconds that resolving a VPN peer's host name may take.")
  @Min(0.1)
  vpn_resolve_timeout = 5;

  @FloatOption('Seconds that the gateway waits for vpnaas. It should be two more than ovn_timeout.')
  @Min(0.1)
  vpnaas_timeout = 9;
}

@Section('deuteron')
export class VpnLimits extends Limits {
  @LimitOption('endpoints in an endpoint group, or peer CIDRs of a connection')
  max_vpn_endpoints = 256;

  @LimitOption('pairs of a local subnet and a peer CIDR in all IPsec site connections of a router')
  max_vpn_subnet_pairs = 2048;
}
