import { InvalidArgumentError, type Command } from 'commander';
import { loadConfig } from '../config-flags.js';
import { examples } from '../help.js';

function apiUrl(text: string): string {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text))
    throw new InvalidArgumentError('It must be an http:// or https:// URL.');
  return text.replace(/(\/v2\.0)?\/*$/, '');
}

export function addCompareCommand(program: Command): void {
  const command = program
    .command('compare')
    .summary('send the same reads to Neutron and to a trial')
    .description(
      'Read every collection from both servers, and report the differences and the timings. It reads as the user in ' +
        '[keystone_authtoken], or with the token in OS_TOKEN. The exit code is 1 if a difference is not a documented one.',
    )
    .argument('<neutron>', "Neutron's URL", apiUrl)
    .argument('<deuteron>', 'the URL of "deuteron trial"', apiUrl)
    .option('--json', 'print the comparison as JSON')
    .addHelpText(
      'after',
      examples({ 'deuteron compare http://controller:9696 http://controller:9797': 'While "deuteron trial" runs' }),
    )
    .action(async (neutron: string, deuteron: string, flags: { json?: boolean }) => {
      const { compare } = await import('../actions/compare.js');
      process.exitCode = await compare(loadConfig(command), { neutron, deuteron }, flags);
    });
}
