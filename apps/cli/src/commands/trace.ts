import { InvalidArgumentError, Option, type Command } from 'commander';
import type { TraceFlags } from '../actions/trace.js';
import { addQuestion, PROJECT_FLAG } from '../ask/flags.js';
import { loadConfig } from '../config-flags.js';
import { examples } from '../help.js';

const TRANSPORTS = ['tcp', 'udp', 'sctp'] as const;

function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 1 || Number(text) > 65_535)
    throw new InvalidArgumentError('It must be a number from 1 to 65535.');
  return Number(text);
}

export function addTraceCommand(program: Command): void {
  const command = addQuestion(program, 'trace', 'the packet does not pass')
    .summary('say whether a packet passes, and which rule or router decides')
    .description(
      'Simulate the first packet of a connection with ovn-trace, and tell its way in rules, routers and floating IPs. No packet is sent.',
    )
    .argument('<from>', "a port's name, id or address, a server's id, or an address outside the cloud")
    .argument('<to>', 'the same, or a floating IP');
  for (const name of TRANSPORTS) {
    const others = ['icmp', ...TRANSPORTS.filter((other) => other !== name)];
    command.addOption(
      new Option(`--${name} <port>`, `to this ${name.toUpperCase()} port`).argParser(portNumber).conflicts(others),
    );
  }
  command
    .option('--icmp', 'a ping, which is the default')
    .option(...PROJECT_FLAG)
    .option('--verbose', 'also print what ovn-trace printed')
    .addHelpText(
      'after',
      examples({
        'deuteron trace web-1 db-1 --tcp 5432': 'Between two ports',
        'deuteron trace 198.51.100.9 203.0.113.10 --tcp 22': 'From outside to a floating IP',
        'deuteron trace web-1 192.0.2.53 --udp 53': 'Out of the cloud',
      }),
    )
    .action(
      async (from: string, to: string, flags: TraceFlags & Partial<Record<(typeof TRANSPORTS)[number], number>>) => {
        const [probe = { protocol: 'icmp' } as const] = TRANSPORTS.flatMap((protocol) =>
          flags[protocol] ? { protocol, port: flags[protocol] } : [],
        );
        const { printTrace } = await import('../actions/trace.js');
        await printTrace(() => loadConfig(command), { from, to, probe, project: flags.project }, flags);
      },
    );
}
