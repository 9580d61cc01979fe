import { FloatOption, ListOption, Section, StringOption } from '@deuteron/platform/runtime';
import { Min } from 'class-validator';

@Section('DEFAULT')
export class ReportingOptions {
  @ListOption('With `placement` among them, the bandwidth of each host is reported to Placement.')
  service_plugins: string[] = [];
}

@Section('ml2')
export class TunnelProviderOptions {
  @StringOption('The name under which a host declares the bandwidth of its tunnelled networks.')
  tunnelled_network_rp_name = 'rp_tunnelled';
}

@Section('deuteron')
export class PlacementSyncOptions {
  @FloatOption('Seconds between looks for changes that Placement should know of.')
  @Min(0.05)
  placement_interval = 5;

  @FloatOption('Seconds after which what Placement or Nova refused is offered again.')
  @Min(0.05)
  placement_retry_interval = 30;

  @FloatOption('Seconds between comparisons of everything with Placement and Nova.')
  @Min(0.05)
  placement_resync_interval = 600;
}
