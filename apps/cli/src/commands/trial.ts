import type { Command } from 'commander';
import { loadConfig } from '../config-flags.js';
import { wholeNumber } from '../flag-values.js';
import { examples } from '../help.js';

export function addTrialCommand(program: Command): void {
  const command = program
    .command('trial')
    .summary("serve the API's reads beside a running Neutron")
    .description(
      "Serve the API read-only from a running Neutron's database, which need not be upgraded. It writes nothing " +
        'anywhere, and needs only the SELECT privilege.',
    )
    .option('--port <port>', 'the port to listen on, at [DEFAULT] bind_host', wholeNumber, 9797)
    .addHelpText(
      'after',
      examples({ 'deuteron trial --config-file neutron.conf --config-file ml2_conf.ini': 'Until it is interrupted' }),
    )
    .action(async ({ port }: { port: number }) => {
      const { serveTrial } = await import('../actions/trial.js');
      await serveTrial(loadConfig(command), port);
    });
}
