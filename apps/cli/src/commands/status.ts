import type { Command } from 'commander';
import { addQuestion, type QuestionFlags } from '../ask/flags.js';
import { loadConfig } from '../config-flags.js';
import { examples } from '../help.js';

export function addStatusCommand(program: Command): void {
  const command = addQuestion(program, 'status', 'a server, a service, an agent, a binding or a router is in trouble')
    .summary('show the services, the leaders, the backlog and the agents')
    .description(
      'Show the servers, each service with its version and which copy is active, what waits in the outbox, the agents, and every fault.',
    )
    .argument('[subject]', "only this service, this host or this agent's id")
    .addHelpText(
      'after',
      examples({
        'deuteron status': 'The whole cloud',
        'deuteron status compute7': 'The services and agents of one host',
      }),
    )
    .action(async (subject: string | undefined, flags: QuestionFlags) => {
      const { printStatus } = await import('../actions/status.js');
      await printStatus(() => loadConfig(command), subject, flags);
    });
}
