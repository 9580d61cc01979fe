import { FloatOption, ListOption, Section } from '@deuteron/platform/runtime';
import { Min } from 'class-validator';

@Section('DEFAULT')
export class ReportingOptions {
  @ListOption('With `placement` among them, the bandwidth of each chassis is reported to Placement.')
  service_plugins: string[] = [];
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
