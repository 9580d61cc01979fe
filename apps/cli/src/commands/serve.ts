import { spawnSync } from 'node:child_process';
import { configureLogging, onReload, reloadAll, ServiceOptions, type Config } from '@deuteron/platform/runtime';
import { Argument, type Command } from 'commander';
import { configFlags, loadConfig } from '../config-flags.js';
import { examples, listing } from '../help.js';
import { OVN_SERVICES, ServeOptions, serviceArguments, serviceEnvironment, SERVICES } from '../services.js';
import { Supervisor } from '../supervisor/supervisor.js';

/** EX_CONFIG of sysexits.h. The systemd unit does not restart a service that ends with it. */
const NOT_NEEDED = 78;

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .summary('run the control services, or one service')
    .description(
      'Run the control services that the configuration needs, restarting any that ends, or run one service in this process.',
    )
    .addArgument(new Argument('[service]').choices(Object.keys(SERVICES)))
    .option('--list', 'only print the control services that the configuration needs')
    .addHelpText('after', listing('Services', SERVICES))
    .addHelpText(
      'after',
      listing('Exit codes', { [NOT_NEEDED]: 'the named service needs OVN, and this cloud has none' }),
    )
    .addHelpText(
      'after',
      examples({
        'deuteron serve': 'The control services, with the files in /etc/neutron',
        'deuteron serve --config-file neutron.conf --config-file ml2_conf.ini': 'The same, with other files',
        'deuteron serve api-gateway --config-dir /etc/neutron/api.d': 'One service, as in a container',
      }),
    )
    .action((name: string | undefined, { list }: { list?: boolean }, command: Command) => {
      if (list) return listServices(command);
      return name ? serveOne(name, command) : serveAll(command);
    });
}

async function exitUnlessOvn(name: string, config: Config): Promise<void> {
  const { needsOvnError, usesOvn } = await import('../needed-services.js');
  if (usesOvn(config)) return;
  console.error(`deuteron: ${needsOvnError(name).message}`);
  process.exit(NOT_NEEDED);
}

async function listServices(command: Command): Promise<void> {
  const { neededServices } = await import('../needed-services.js');
  console.log(neededServices(loadConfig(command)).join('\n'));
}

/** A child process loads the backends, which would otherwise double the supervisor's memory for as long as it runs. */
function servicesToRun(config: Config, command: Command): string[] {
  const { services } = config.get(ServeOptions);
  if (services.length > 0) return [...new Set(services)];
  const args = [...process.argv.slice(1, 2), 'serve', '--list', ...configFlags(command)];
  const { status, stdout } = spawnSync(process.execPath, args, {
    stdio: ['ignore', 'pipe', 'inherit'],
    encoding: 'utf8',
  });
  if (status !== 0) process.exit(status ?? 1);
  return stdout.trim().split('\n');
}

/** The service replaces this process, so it gets the signals and sets the exit code itself. */
async function serveOne(name: string, command: Command): Promise<void> {
  const config = loadConfig(command);
  if (OVN_SERVICES.includes(name)) await exitUnlessOvn(name, config);
  const args = [...process.execArgv, ...serviceArguments(name, config), ...configFlags(command)];
  if (!process.execve) throw new Error('Deuteron runs on POSIX systems only');
  process.execve(process.execPath, [process.execPath, ...args], serviceEnvironment());
}

async function serveAll(command: Command): Promise<void> {
  const config = loadConfig(command);
  configureLogging('supervisor', config);
  onReload('the log settings', () => configureLogging('supervisor', loadConfig(command)));

  const names = servicesToRun(config, command);
  const supervisor = new Supervisor({
    services: names.map((name) => ({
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
