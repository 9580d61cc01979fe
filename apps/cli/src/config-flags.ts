import { Config, type ConfigSource } from '@deuteron/platform/runtime';
import type { Command } from 'commander';

/** The flags belong to the program, so that they may stand anywhere on the line. They share one list, in order. */
export function addConfigFlags(program: Command): void {
  const sources: ConfigSource[] = [];
  program
    .option('--config-file <file>', 'a configuration file; may be repeated (default: those in /etc/neutron)')
    .option('--config-dir <folder>', 'a folder of *.conf files; may be repeated. What is named later wins')
    .on('option:config-file', (path: string) => sources.push({ flag: 'config-file', path }))
    .on('option:config-dir', (path: string) => sources.push({ flag: 'config-dir', path }))
    .setOptionValue('configSources', sources);
}

export function configSources(command: Command): ConfigSource[] {
  return command.optsWithGlobals<{ configSources: ConfigSource[] }>().configSources;
}

/** The same flags again, for a service that this command starts. */
export function configFlags(command: Command): string[] {
  return configSources(command).map(({ flag, path }) => `--${flag}=${path}`);
}

export function loadConfig(command: Command): Config {
  return Config.load({ sources: configSources(command) });
}
