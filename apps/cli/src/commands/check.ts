import type { Command } from 'commander';
import { loadConfig } from '../config-flags.js';
import { examples } from '../help.js';

export function addCheckCommand(program: Command): void {
  const command = program
    .command('check')
    .summary('see whether a Neutron can be taken over')
    .description(
      "Read a Neutron's configuration, database and OVN, and try its other servers, without writing. Report all that " +
        'stops a takeover, and what it would change. The exit code is 1 if something stops it.',
    )
    .option('--json', 'print the findings as JSON')
    .addHelpText(
      'after',
      examples({ 'deuteron check --config-file neutron.conf --config-file ml2_conf.ini': 'Neutron may be running' }),
    )
    .action(async (flags: { json?: boolean }) => {
      const { check } = await import('../actions/check.js');
      process.exitCode = await check(loadConfig(command), flags);
    });
}
