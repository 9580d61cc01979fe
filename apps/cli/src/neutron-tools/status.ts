import { messageOf } from '@deuteron/platform/runtime';
import type { Command } from 'commander';
import { loadConfig } from '../config-flags.js';
import { examples } from '../help.js';
import { createTool } from './tool.js';

/** Apart from the verdicts 0, 1 and 2, so that a script cannot take it for a warning. */
const COULD_NOT_CHECK = 255;

export function createStatus(): Command {
  const tool = createTool('neutron-status', "Deuteron's stand-in for Neutron's status tool.").addHelpText(
    'after',
    examples({ 'neutron-status upgrade check': 'The checks of "deuteron check"' }),
  );
  tool
    .command('upgrade')
    .description('checks for before and after an upgrade')
    .command('check')
    .description('exit with 0 if all is well, 1 on a warning, 2 on a failure, and 255 if the checks could not run')
    .option('--json', 'print the results as JSON')
    .action(async (flags: { json?: boolean }) => {
      try {
        const { upgradeCheck } = await import('../actions/check.js');
        process.exitCode = await upgradeCheck(loadConfig(tool), flags);
      } catch (error) {
        console.error(`${tool.name()}: ${messageOf(error)}`);
        process.exitCode = COULD_NOT_CHECK;
      }
    });
  return tool;
}
