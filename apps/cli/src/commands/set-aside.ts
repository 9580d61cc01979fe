import type { Command } from 'commander';
import type { SetAsideFlags } from '../actions/set-aside.js';
import { loadConfig } from '../config-flags.js';
import { wholeNumber } from '../flag-values.js';
import { examples } from '../help.js';

const SUMMARIES = {
  list: "show the items, each with the peer's last error",
  retry: 'have items tried again now',
  drop: 'give items up for good; those that waited behind them go on',
};

export function addSetAsideCommands(program: Command): void {
  const setAside = program
    .command('set-aside')
    .summary('list, retry or drop what Nova, Designate or another peer keeps failing on')
    .description(
      'An outbox item that fails while its peer is reachable is set aside, so that others can pass. ' +
        'It is tried again by itself until it is delivered or dropped.',
    )
    .addHelpText(
      'after',
      examples({
        'deuteron set-aside list': 'What fails, and why',
        'deuteron set-aside retry --destination designate': 'After raising a quota',
        'deuteron set-aside drop 17 18': 'Give two items up',
      }),
    );
  for (const verb of ['list', 'retry', 'drop'] as const) {
    const command = setAside
      .command(verb)
      .description(SUMMARIES[verb])
      .argument('[ids...]', 'only these items', (text, ids?: number[]) => [...(ids ?? []), wholeNumber(text)])
      .option('--destination <name>', 'only the items for nova, designate, placement or another destination')
      .option('--json', 'print the items as JSON')
      .action(async (ids: number[], flags: SetAsideFlags) => {
        const { actOnSetAside } = await import('../actions/set-aside.js');
        await actOnSetAside(loadConfig(setAside), verb, ids, flags);
      });
    if (verb === 'drop') command.option('--all', 'drop every item, when no ids are given');
  }
}
