import { LimitOption, Limits } from '@deuteron/core/quotas';
import { Section } from '@deuteron/platform/runtime';

@Section('deuteron')
export class ForwardingLimits extends Limits {
  @LimitOption('ports in the range of a port forwarding')
  max_forwarded_range = 2048;

  @LimitOption('ports in all port forwardings of a router')
  max_forwarded_ports = 4096;

  @LimitOption('ports in the forwarded ranges of a router, each counted once for every network behind it')
  max_forwarded_range_copies = 50_000;
}
