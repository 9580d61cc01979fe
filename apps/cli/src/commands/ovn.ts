import type { Command } from 'commander';
import type { SyncFlags } from '../actions/ovn-sync.js';
import { loadConfig } from '../config-flags.js';
import { maxDeletionsFlag } from '../flag-values.js';
import { examples } from '../help.js';

export function addOvnCommands(program: Command): void {
  const ovn = program.command('ovn').description('compare OVN with the database, and repair it');
  ovn
    .command('sync')
    .summary('print how Northbound differs from the database, or repair it')
    .description(
      'Print how Northbound differs from the database. --apply also deletes orphans, lowers revisions that are ahead ' +
        'of the database, and turns full repair on for a cloud that was taken over; its exit code is 1 if a ' +
        'difference remains. The services may be running or stopped.',
    )
    .option('--apply', 'carry the plan out')
    .addOption(maxDeletionsFlag())
    .option('--json', 'print the plan as JSON')
    .addHelpText(
      'after',
      examples({
        'deuteron ovn sync': 'Only look',
        'deuteron ovn sync --apply --max-deletions 0': 'Repair, unless that would delete something',
      }),
    )
    .action(async (flags: SyncFlags) => {
      const { syncOvn } = await import('../actions/ovn-sync.js');
      process.exitCode = await syncOvn(loadConfig(ovn), flags);
    });
}
