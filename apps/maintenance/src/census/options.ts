import { FloatOption, Section } from '@deuteron/platform/runtime';
import { Max, Min } from 'class-validator';

const WEEK = 7 * 24 * 3600;

@Section('deuteron')
export class CensusOptions {
  @FloatOption('Seconds between the counts in SQL that feed the metrics of backlog, agents, tunnels and capacity.')
  @Min(0.1)
  @Max(WEEK)
  census_interval = 30;
}
