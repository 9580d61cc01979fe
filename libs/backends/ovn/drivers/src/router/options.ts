import { BoolOption, Section } from '@deuteron/platform/runtime';

@Section('ovn')
export class DistributionOptions {
  @BoolOption("Translate a floating IP on its port's host instead of on the gateway chassis.")
  enable_distributed_floating_ip = false;
}
