import { Cidr } from '@deuteron/ip';
import { BoolOption, IntOption, Section, StringOption } from '@deuteron/platform/runtime';
import { IsIn, Min, ValidateBy } from 'class-validator';

const SCHEDULERS = ['LeastRoutersScheduler', 'AZLeastRoutersScheduler', 'ChanceScheduler'].map(
  (name) => `neutron.scheduler.l3_agent_scheduler.${name}`,
);

function isIpv4Block(value: unknown): boolean {
  try {
    const block = Cidr.parse(String(value));
    return block.version === 4 && block.toString() === value;
  } catch {
    return false;
  }
}

@Section('DEFAULT')
export class RouterModeOptions {
  @BoolOption('On L3 agents, make a new router highly available with VRRP unless its request says otherwise.')
  l3_ha = false;

  @BoolOption('On L3 agents, make a new router distributed unless its request says otherwise.')
  router_distributed = false;

  @BoolOption('Offer the distributed attribute of routers on L3 agents.')
  enable_dvr = true;

  @BoolOption("Run a distributed router on the hosts of its subnets' DHCP agents too.")
  host_dvr_for_dhcp = true;
}

@Section('DEFAULT')
export class VrrpOptions {
  @StringOption("The subnet of each project's hidden network for VRRP.")
  @ValidateBy({
    name: 'isIpv4Block',
    validator: { validate: isIpv4Block, defaultMessage: () => 'must be an IPv4 CIDR without host bits' },
  })
  l3_ha_net_cidr = '169.254.192.0/18';

  @StringOption('The type of that network, if not the usual type of project networks.')
  l3_ha_network_type = '';

  @StringOption('The physical network of that network, for a type that needs one.')
  l3_ha_network_physical_name = '';
}

@Section('DEFAULT')
export class RouterSchedulerOptions {
  @StringOption("Neutron's own schedulers all choose the L3 agent with the fewest routers, within a router's zones.")
  @IsIn(SCHEDULERS)
  router_scheduler_driver = 'neutron.scheduler.l3_agent_scheduler.LeastRoutersScheduler';

  @BoolOption('Give routers that lack L3 agents to an agent that asks for its routers.')
  router_auto_schedule = true;

  @IntOption('How many L3 agents host a VRRP router. 0 means all of them.')
  @Min(0)
  max_l3_agents_per_router = 3;

  @BoolOption('Move the routers of a dead L3 agent to live ones.')
  allow_automatic_l3agent_failover = false;
}
