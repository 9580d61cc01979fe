import { BoolOption, Section } from '@deuteron/platform/runtime';

@Section('ovn')
export class DistributionOptions {
  @BoolOption("Translate a floating IP on its port's host instead of on the gateway chassis.")
  enable_distributed_floating_ip = false;
}

@Section('ovn')
export class IndirectSnatOptions {
  @BoolOption('Translate the addresses of networks that reach a gateway through other routers.')
  ovn_router_indirect_snat = true;
}
