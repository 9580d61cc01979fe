import { Config } from '@deuteron/platform/runtime';
import { Command, Option } from 'commander';
import { addConfigFlags, configSources } from '../config-flags.js';

const USAGE_ERROR = 2;

/** A program with the flags and the exit code for wrong usage that all of Neutron's tools share. */
export function createTool(name: string, description: string): Command {
  const tool = new Command(name)
    .description(description)
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : USAGE_ERROR));
  addConfigFlags(tool);
  // Scripts pass these. A tool always reports to its standard output and error.
  for (const flag of ['-d, --debug', '--nodebug', '--log-file <path>', '--log-dir <folder>'])
    tool.addOption(new Option(flag).hideHelp());
  return tool;
}

/** Adds oslo.config's `--section-option` flags, and returns a loader of the configuration that they override. */
export function addOverrides(tool: Command, names: readonly `${string}-${string}`[]): () => Config {
  const env = { ...process.env };
  for (const name of names) {
    tool.option(`--${name} <value>`, `overrides [${name.replace('-', '] ')}`);
    tool.on(`option:${name}`, (value: string) => (env[`OS_${name.replace('-', '__').toUpperCase()}`] = value));
  }
  return () => Config.load({ sources: configSources(tool), env });
}
