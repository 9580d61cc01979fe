import type { Command } from 'commander';
import type { RebalanceFlags } from '../actions/ovn-rebalance.js';
import type { SyncFlags } from '../actions/ovn-sync.js';
import { loadConfig } from '../config-flags.js';
import { maxDeletionsFlag } from '../flag-values.js';
import { examples } from '../help.js';

export function addOvnCommands(program: Command): void {
  const ovn = program.command('ovn').description('compare OVN with the database, repair it, and even gateways out');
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
  ovn
    .command('rebalance')
    .summary("print how routers' gateways could be evened out over the chassis, or move them")
    .description(
      "Print the fewest moves that even routers' gateways out, and each chassis's load before and after. --apply has " +
        'the translator make them, which can break the connections through each moved gateway; its exit code is 1 if ' +
        'a move was skipped. A pinned router stays: one with a tunnelled external network, or one for which an ' +
        'administrator has set a priority.',
    )
    .option('--apply', 'move the gateways')
    .option('--include-pinned', 'let pinned routers move too')
    .option('--json', 'print the plan as JSON')
    .addHelpText(
      'after',
      examples({
        'deuteron ovn rebalance': 'Only look',
        'deuteron ovn rebalance --apply': 'Move traffic',
      }),
    )
    .action(async (flags: RebalanceFlags) => {
      const { rebalanceGateways } = await import('../actions/ovn-rebalance.js');
      process.exitCode = await rebalanceGateways(loadConfig(ovn), flags);
    });
}
