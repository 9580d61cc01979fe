import { Section, StartupError, StringOption } from '@deuteron/platform/runtime';
import type { Command } from 'commander';
import type { MigrateFlags } from '../actions/ovn-migrate.js';
import { maxDeletionsFlag, newVpnAddressesFlag } from '../flag-values.js';
import { examples } from '../help.js';
import { addOverrides, createTool } from './tool.js';

@Section('ovn')
class SyncModeOptions {
  @StringOption(
    'What neutron-ovn-db-sync-util does: "log" prints the differences, "repair" repairs them, and "migrate" moves a cloud from Open vSwitch.',
  )
  neutron_sync_mode = 'log';
}

const CONNECTION_FLAGS = ['nb', 'sb'].flatMap((database) =>
  ['connection', 'private_key', 'certificate', 'ca_cert'].map((option) => `ovn-ovn_${database}_${option}` as const),
);

export function createSyncUtil(): Command {
  const tool = createTool('neutron-ovn-db-sync-util', "Deuteron's stand-in for Neutron's OVN sync tool.");
  const loadConfig = addOverrides(tool, ['ovn-neutron_sync_mode', 'database-connection', ...CONNECTION_FLAGS]);
  return tool
    .addOption(maxDeletionsFlag())
    .addOption(newVpnAddressesFlag())
    .addHelpText(
      'after',
      examples({
        'neutron-ovn-db-sync-util --ovn-neutron_sync_mode log': 'As "deuteron ovn sync"',
        'neutron-ovn-db-sync-util --ovn-neutron_sync_mode repair': 'As "deuteron ovn sync --apply"',
        'neutron-ovn-db-sync-util --ovn-neutron_sync_mode migrate': 'As "deuteron ovn migrate --apply"',
      }),
    )
    .action(async (flags: MigrateFlags) => {
      const config = loadConfig();
      const mode = config.get(SyncModeOptions).neutron_sync_mode;
      if (mode === 'migrate') {
        const { migrateToOvn } = await import('../actions/ovn-migrate.js');
        process.exitCode = await migrateToOvn(config, { ...flags, apply: true });
        return;
      }
      if (mode !== 'log' && mode !== 'repair')
        throw new StartupError(`the mode "${mode}" is not provided: use "log", "repair" or "migrate"`);
      const { syncOvn } = await import('../actions/ovn-sync.js');
      process.exitCode = await syncOvn(config, { apply: mode === 'repair', maxDeletions: flags.maxDeletions });
    });
}
