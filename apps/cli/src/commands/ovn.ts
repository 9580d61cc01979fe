import type { Command } from 'commander';
import type { MigrateFlags } from '../actions/ovn-migrate.js';
import type { RebalanceFlags } from '../actions/ovn-rebalance.js';
import type { SyncFlags } from '../actions/ovn-sync.js';
import { loadConfig } from '../config-flags.js';
import { maxDeletionsFlag, newVpnAddressesFlag } from '../flag-values.js';
import { examples } from '../help.js';

export function addOvnCommands(program: Command): void {
  const ovn = program
    .command('ovn')
    .description('compare OVN with the database, repair it, even gateways out, or move to OVN');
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
    .command('migrate')
    .summary('print how a cloud with Open vSwitch would move to OVN, or move its database')
    .description(
      'Print what must change in the database of a cloud with Open vSwitch, given the configuration for OVN. The exit ' +
        'code is 1 if something blocks the move. --apply makes the changes in one transaction, which only a backup ' +
        'undoes, and then fills Northbound. It needs every server stopped.',
    )
    .option('--apply', 'carry the plan out')
    .addOption(newVpnAddressesFlag())
    .addOption(maxDeletionsFlag())
    .addHelpText(
      'after',
      examples({
        'deuteron ovn migrate --config-dir /etc/neutron-ovn': 'Only look',
        'deuteron ovn migrate --apply': 'Migrate',
      }),
    )
    .action(async (flags: MigrateFlags) => {
      const { migrateToOvn } = await import('../actions/ovn-migrate.js');
      process.exitCode = await migrateToOvn(loadConfig(ovn), flags);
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
