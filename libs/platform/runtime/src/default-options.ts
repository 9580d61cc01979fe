import { hostname } from 'node:os';
import { IsNotEmpty } from 'class-validator';
import { BoolOption, Section, StringOption } from './config/options.js';

@Section('DEFAULT')
export class DefaultOptions {
  @StringOption('The name under which this machine is known to the rest of the cloud.')
  @IsNotEmpty()
  host = hostname();

  @BoolOption('Log debugging detail. SIGHUP applies a change.')
  debug = false;

  @StringOption('The file to log to, in place of standard error. SIGHUP reopens it.', { formerly: ['logfile'] })
  log_file?: string;

  @StringOption('The folder of a relative log_file. Without log_file, each service logs to SERVICE.log there.', {
    formerly: ['logdir'],
  })
  log_dir?: string;

  @StringOption('The folder for files that must outlive a process.')
  state_path = '/var/lib/neutron';
}
