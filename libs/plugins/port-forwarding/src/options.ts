import { IntOption, Section } from '@deuteron/platform/runtime';
import { Min } from 'class-validator';

@Section('deuteron')
export class ForwardingLimits {
  @IntOption('The most ports in the range of one port forwarding. Each takes a row in Northbound.')
  @Min(1)
  max_forwarded_range = 2048;
}
