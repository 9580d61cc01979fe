import { configureLogging, onReload, reloadAll, ServiceOptions } from '@deuteron/platform/runtime';
import { Argument, type Command } from 'commander';
import { configFlags, loadConfig } from '../config-flags.js';
import { examples, listing } from '../help.js';
import { ServeOptions, serviceArguments, SERVICES } from '../services.js';
import { Supervisor } from '../supervisor/supervisor.js';

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .summary('run all control services, or one service')
    .description('Run all control services, restarting any that ends, or run one service in this process.')
    .addArgument(new Argument('[service]').choices(Object.keys(SERVICES)))
    .addHelpText('after', listing('Services', SERVICES))
    .addHelpText(
      'after',
      examples({
        'deuteron serve': 'All control services, with the files in /etc/neutron',
        'deuteron serve --config-file neutron.conf --config-file ml2_conf.ini': 'The same, with other files',
        'deuteron serve api-gateway --config-dir /etc/neutron/api.d': 'One service, as in a container',
      }),
    )
    .action((name: string | undefined, _options, command: Command) =>
      name ? serveOne(name, command) : serveAll(command),
    );
}

/** The service takes the place of this process, so signals and the exit code need no go-between. */
function serveOne(name: string, command: Command): void {
  const args = [...process.execArgv, ...serviceArguments(name, loadConfig(command)), ...configFlags(command)];
  if (!process.execve) throw new Error('Deuteron runs on POSIX systems only');
  process.execve(process.execPath, [process.execPath, ...args], process.env);
}

async function serveAll(command: Command): Promise<void> {
  const config = loadConfig(command);
  configureLogging('supervisor', config);
  onReload('the log settings', () => configureLogging('supervisor', loadConfig(command)));

  const supervisor = new Supervisor({
    services: [...new Set(config.get(ServeOptions).services)].map((name) => ({
      name,
      args: [...serviceArguments(name, config), ...configFlags(command)],
    })),
    stopTimeoutMs: config.get(ServiceOptions).stop_timeout * 1000,
    unknownOptions: config.unknownOptions(),
  });
  process.on('SIGTERM', () => supervisor.stop());
  process.on('SIGINT', () => supervisor.stop());
  process.on('SIGHUP', () => {
    supervisor.reload();
    void reloadAll();
  });
  if (!(await supervisor.run())) process.exitCode = 1;
}
