import type { Command } from 'commander';
import { loadConfig } from '../config-flags.js';
import { examples } from '../help.js';

export function addProvisionCommands(program: Command): void {
  const provision = program
    .command('provision')
    .summary("create a new cloud's database, vhost and entries in Keystone")
    .description(
      'Create what the configuration names and a new cloud lacks. No password or endpoint that exists is changed.',
    );
  provision
    .command('database')
    .description('create the database and its account, as the user in [database_admin]')
    .addHelpText('after', examples({ 'deuteron provision database': '[database_admin] has username and password' }))
    .action(async () => {
      const { provisionDatabase } = await import('../provision/database.js');
      await provisionDatabase(loadConfig(provision));
    });
  provision
    .command('vhost')
    .description('create the vhost and its user, as the user in [rabbitmq_admin]')
    .addHelpText(
      'after',
      examples({ 'deuteron provision vhost': '[rabbitmq_admin] endpoint_override is the management API' }),
    )
    .action(async () => {
      const { provisionVhost } = await import('../provision/vhost.js');
      await provisionVhost(loadConfig(provision));
    });
  provision
    .command('users')
    .description("create Keystone's service users, as the user in [keystone_admin]")
    .addHelpText('after', examples({ 'deuteron provision users': '[keystone_admin] signs in as [nova] does' }))
    .action(async () => {
      const { provisionUsers } = await import('../provision/keystone.js');
      await provisionUsers(loadConfig(provision));
    });
  provision
    .command('endpoints')
    .description("add the API to Keystone's catalog, as the user in [keystone_admin]")
    .requiredOption('--public <url>', 'where users find the API')
    .option('--internal <url>', 'where other services find it, if that differs')
    .addHelpText(
      'after',
      examples({ 'deuteron provision endpoints --public https://network.example.org': 'One URL for all' }),
    )
    .action(async (urls: { public: string; internal?: string }) => {
      const { provisionEndpoints } = await import('../provision/keystone.js');
      await provisionEndpoints(loadConfig(provision), urls);
    });
}
