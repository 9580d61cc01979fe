import type { Command } from 'commander';
import type { ExplainFlags } from '../actions/explain.js';
import { addQuestion, exitAsQuestion, PROJECT_FLAG } from '../ask/flags.js';
import { loadConfig } from '../config-flags.js';
import { examples } from '../help.js';

const KINDS = [
  {
    kind: 'port',
    way: 'from the database to its host, and on to Nova',
    naming: "its name, id, address or MAC address, or its server's id",
    example: 'web-1',
  },
  { kind: 'router', way: 'from the database to the hosts that run it', naming: 'its name or id', example: 'edge' },
  { kind: 'floatingip', way: 'through its router to its port', naming: 'its address or id', example: '203.0.113.10' },
  {
    kind: 'vpn',
    way: 'from the database to its agent, and on to the peer',
    naming: 'the name or id of a site connection or a VPN service',
    example: 'to-office',
  },
] as const;

export function addExplainCommands(program: Command): void {
  const explain = exitAsQuestion(program.command('explain'))
    .summary('say why a port, router, floating IP or VPN does not work')
    .description(
      'Follow an object link by link, and name the first link that is broken and its remedy. Nothing is changed.',
    )
    .addHelpText(
      'after',
      examples({
        'deuteron explain port web-1': 'Why is this port down?',
        'deuteron explain vpn to-office --project shop': 'A name that other projects use too',
      }),
    );
  for (const { kind, way, naming, example } of KINDS) {
    addQuestion(explain, kind, 'a link is broken')
      .description(`follow it ${way}`)
      .argument('<object>', naming)
      .option(...PROJECT_FLAG)
      .addHelpText(
        'after',
        examples({
          [`deuteron explain ${kind} ${example}`]: 'Each link, up to the first that is broken',
          [`deuteron explain ${kind} ${example} --json | jq -r .fault.cause`]: 'Only the cause, for a script',
        }),
      )
      .action(async (object: string, flags: ExplainFlags) => {
        const { printExplanation } = await import('../actions/explain.js');
        await printExplanation(() => loadConfig(explain), kind, object, flags);
      });
  }
}
