import { IsNotEmpty, Max, Min } from 'class-validator';
import { DictOption, FloatOption, Section, StringOption } from '../config/options.js';

@Section('deuteron')
export class ServiceOptions {
  @StringOption('The address on which each service answers /healthz, /readyz and /metrics.')
  @IsNotEmpty()
  health_host = '127.0.0.1';

  @DictOption('The port of each service for health and metrics, as service:port pairs. Others take a free port.')
  health_ports: Record<string, string> = {};

  @StringOption(
    "A folder in which each service publishes the address of its metrics as SERVICE.json, in Prometheus's file_sd form.",
  )
  targets_dir?: string;

  @FloatOption('Seconds that a service may take to finish its work after SIGTERM.')
  @Min(0.1)
  @Max(3600)
  stop_timeout = 20;
}
