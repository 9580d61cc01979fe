import type { Command } from 'commander';
import { loadConfig } from '../config-flags.js';
import { examples } from '../help.js';

export function addDbCommands(program: Command): void {
  const db = program.command('db').description('look after the database');
  db.command('upgrade')
    .summary('create or update the tables')
    .description(
      "Create Neutron's schema in an empty database, or accept one that Neutron made, and add Deuteron's tables. " +
        'Running it again changes nothing.',
    )
    .addHelpText(
      'after',
      examples({ 'deuteron db upgrade --config-file neutron.conf': 'The database named by [database] connection' }),
    )
    .action(async () => {
      const { upgradeDatabase } = await import('../actions/db-upgrade.js');
      await upgradeDatabase(loadConfig(db));
    });
}
