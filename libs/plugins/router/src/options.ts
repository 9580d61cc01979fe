import { LimitOption, Limits } from '@deuteron/core/quotas';
import { BoolOption, ListOption, Section } from '@deuteron/platform/runtime';

@Section('DEFAULT')
export class RouterOptions {
  @BoolOption('Turn source NAT on for a gateway whose request does not say.')
  enable_snat_by_default = true;

  @ListOption('The zones of a router that is created without hints.')
  default_availability_zones: string[] = [];
}

@Section('deuteron')
export class RouterLimits extends Limits {
  @LimitOption('gateways of a router')
  max_router_gateways = 16;

  @LimitOption('interfaces of a router')
  max_router_interfaces = 1000;
}
