import type { Command } from 'commander';
import { loadConfig } from '../config-flags.js';
import { examples } from '../help.js';

export const REWRITE_FLAG = [
  '--rewrite-weak-vpn-policies',
  'replace sha1 and 3des in stored VPN policies, although their peers must then be changed too',
] as const;

export function addDbCommands(program: Command): void {
  const db = program.command('db').description('look after the database');
  db.command('upgrade')
    .summary('create or update the tables')
    .description(
      "Create Neutron's schema in an empty database, or accept one that Neutron made, and add Deuteron's tables. " +
        'A database of Neutron 2024.1 or later is first brought to 2026.2, which is one-way and needs Neutron stopped. ' +
        'Running it again finishes an interrupted run, and otherwise changes nothing.',
    )
    .option(...REWRITE_FLAG)
    .addHelpText(
      'after',
      examples({ 'deuteron db upgrade --config-file neutron.conf': 'The database named by [database] connection' }),
    )
    .action(async (flags: { rewriteWeakVpnPolicies?: true }) => {
      const { upgradeDatabase } = await import('../actions/db-upgrade.js');
      await upgradeDatabase(loadConfig(db), flags);
    });
}
