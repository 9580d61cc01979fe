import type { Command } from 'commander';
import type { HandbackFlags } from '../actions/handback.js';
import { configFlags, loadConfig } from '../config-flags.js';
import { wholeNumber } from '../flag-values.js';
import { examples } from '../help.js';

export function addHandbackCommand(program: Command): void {
  const command = program
    .command('handback')
    .summary('leave the cloud ready for Neutron')
    .description(
      'Deliver what is still in the outbox, and leave the database and Northbound as Neutron expects them. ' +
        "Stop Deuteron's services first. Running it again changes nothing.",
    )
    .option('--timeout <seconds>', 'how long to wait for the outbox to be delivered', wholeNumber, 60)
    .option('--discard', 'drop what could not be delivered in that time')
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      examples({
        'deuteron handback --config-file neutron.conf': 'Then start Neutron',
        'deuteron handback --timeout 10 --discard': 'When Nova is down and will stay so',
      }),
    )
    .action(async (flags: HandbackFlags) => {
      const { handBack } = await import('../actions/handback.js');
      await handBack(loadConfig(command), configFlags(command), flags);
    });
}
