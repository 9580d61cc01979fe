import { BoolOption, IntOption, ListOption, Section } from '@deuteron/platform/runtime';
import { Min } from 'class-validator';

@Section('DEFAULT')
export class RouterOptions {
  @BoolOption('Turn source NAT on for a gateway whose request does not say.')
  enable_snat_by_default = true;

  @ListOption('The zones of a router that is created without hints.')
  default_availability_zones: string[] = [];
}

@Section('ovn')
export class DistributionOptions {
  @BoolOption("Translate a floating IP on its port's host instead of on the gateway chassis.")
  enable_distributed_floating_ip = false;
}

@Section('deuteron')
export class ForwardingLimits {
  @IntOption('The most ports in the range of one port forwarding. Each takes a row in Northbound.')
  @Min(1)
  max_forwarded_range = 2048;
}
