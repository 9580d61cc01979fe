import { FloatOption, Section } from '@deuteron/platform/runtime';
import { Max, Min } from 'class-validator';

const WEEK = 7 * 24 * 3600;

@Section('deuteron')
export class MaintenanceOptions {
  @FloatOption('Seconds between searches for objects whose last change or deletion has not reached Northbound.')
  @Min(0.1)
  @Max(WEEK)
  stale_repair_interval = 60;

  @FloatOption('Seconds between comparisons of every object with Northbound; 0 turns them off.')
  @Min(0)
  @Max(WEEK)
  full_repair_interval = 3600;
}
